(function_declaration (simple_identifier) @name) @function
(secondary_constructor "constructor" @name) @function
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(type_alias (type_identifier) @name) @class
(property_declaration (variable_declaration (simple_identifier) @name)) @variable
(class_parameter (binding_pattern_kind) . (simple_identifier) @name) @variable
(enum_entry (simple_identifier) @name) @variable
(statements (property_declaration)) @local
[(line_comment) (multiline_comment)] @lead

(call_expression . [(simple_identifier) @call (navigation_expression (navigation_suffix (_) @member))])
(delegation_specifier [(user_type) @inherit (_ . (user_type) @inherit)])
(import_header (identifier) @module)
(import_header (identifier (_) @import .))
(package_header (identifier) @package)

; -- Structure --
[(simple_identifier) (type_identifier) (interpolated_identifier)] @use
(user_type . (type_identifier) @typename)
((this_expression) @self (#eq? @self "this"))
(this_expression (type_identifier) @of) @same
(super_expression) @super
(package_header (identifier) @source)
(value_argument (simple_identifier) @label . "=")
[(string_literal) (integer_literal) (boolean_literal) (callable_reference "class")] @literal
((user_type) @literal (#any-of? @literal "Boolean" "Double" "Int" "Long" "String" "Unit"))
(null_literal) @nothing
(navigation_expression . (_) @of (navigation_suffix (simple_identifier) @key)) @access
(callable_reference (type_identifier) @of (simple_identifier) @key) @access
; What is assigned to is flat, and so is a dotted type, so each part stands for all up to it.
(directly_assignable_expression (_) @of . (navigation_suffix (simple_identifier) @key) @access)
(user_type (type_identifier) @of . (type_identifier) @key @access)
(user_type (type_identifier) @of . (type_arguments) . (type_identifier) @key @access)
(user_type (type_identifier) @of .) @same
(user_type (type_identifier) @of . (type_arguments) @arguments .) @generic
; A constructor's named argument is a property, or a parameter that is bound beside it.
(call_expression . (_) @of
  (call_suffix (value_arguments (value_argument (simple_identifier) @key @access . "=")))
  (#match? @of "^([\\w.]+[.])?[A-Z]\\w*$"))
; In `f(a) { … }`, `f` is called once.
(call_expression . (_) @of (call_suffix (value_arguments))) @invoke
(call_expression . [(simple_identifier) (navigation_expression)] @of (call_suffix (annotated_lambda))) @invoke
(call_expression . (call_expression) @of (call_suffix . (annotated_lambda))) @same
(call_expression . (navigation_expression . (_) @of (navigation_suffix (_) @_method))
  (#any-of? @_method "also" "apply" "takeIf" "takeUnless")) @same
(call_expression . (simple_identifier) @of @self (call_suffix . (annotated_lambda)) (#eq? @of "apply")) @same
(constructor_invocation (user_type) @of) @invoke
(infix_expression . (_) @of . (simple_identifier) @key @access @member . (_) .)
(indexing_expression . (_) @of) @element
(nullable_type [(user_type) (parenthesized_type)] @of) @same
(receiver_type (_) @of .) @same
(type_projection (_) @of .) @same
(parenthesized_type (_) @of) @same
(parenthesized_expression (_) @of) @same
(as_expression (_) @of .) @same
(postfix_expression (_) @of "!!") @same
(elvis_expression (_) @of (#not-match? @of "^(return|throw|break|continue)\\b")) @same
[(lambda_literal) (anonymous_function) (function_type) (getter) (setter)] @local
[(statements (property_declaration)) (for_statement) (when_expression) (catch_block)] @block
(object_literal) @object
(enum_class_body "{" @of (enum_entry (class_body "{" @same @base) @object))
(call_expression . (navigation_expression . (_) @of (navigation_suffix (_) @_method))
  (call_suffix (annotated_lambda (lambda_literal) @receiver)) (#any-of? @_method "apply" "run"))
(call_expression . (simple_identifier) @_name
  (call_suffix (value_arguments . (_) @of .) (annotated_lambda (lambda_literal) @receiver)) (#eq? @_name "with"))
(call_expression . (call_expression . (simple_identifier) @_name (call_suffix (value_arguments . (_) @of .)))
  (call_suffix (annotated_lambda (lambda_literal) @receiver)) (#eq? @_name "with"))
; By custom, a builder's lambda has a receiver. Its type is unknown, as the brace's is.
(call_expression . (simple_identifier) @_name
  (call_suffix (annotated_lambda (lambda_literal "}" @of) @receiver)) (#match? @_name "^build[A-Z]"))
(property_declaration receiver: (_) @of [(getter) (setter)] @receiver)
(_ (property_declaration receiver: (_) @of) . [(getter) (setter)] @receiver)
(function_declaration (function_value_parameters) . [(user_type) (nullable_type) (function_type)] @returns)
(function_declaration (function_body "=" (_) @result))
(function_type (_) @returns .)

(type_parameter (type_identifier) @parameter)
(type_parameter (type_identifier) @parameter ":" (_) @value)
(type_alias (type_identifier) @bind "=" (_) @value)
(function_declaration receiver: (_) @holder (simple_identifier) @bind)
(property_declaration receiver: (_) @holder (variable_declaration (simple_identifier) @bind))
(variable_declaration (simple_identifier) @bind)
(variable_declaration (simple_identifier) @bind (_) @type .)
(property_declaration (variable_declaration (simple_identifier) @bind) "=" . (_) @value)
(property_declaration (variable_declaration (simple_identifier) @bind)
  (property_delegate (call_expression . (simple_identifier) @_name
    (call_suffix (annotated_lambda (lambda_literal (statements (_) @value .))))))
  (#eq? @_name "lazy"))
(when_subject (variable_declaration (simple_identifier) @bind) "=" (_) @value)
(for_statement (variable_declaration (simple_identifier) @bind) "in" . (_) @each)
(parameter (simple_identifier) @bind (_) @type .)
; The modifier stands for the array. This ends after the parameter, so that its type is the last word.
(function_value_parameters
  (parameter_modifiers) @collection @type . (parameter (simple_identifier) @bind (_) @of .) ")"
  (#eq? @type "vararg"))
(parameter_with_optional_type (simple_identifier) @bind)
(class_parameter (simple_identifier) @bind . ":" . (_) @type)
(catch_block (simple_identifier) @bind . ":" . (_) @type)
; The brace stands for the enum, whose own name is no use of it.
(enum_class_body "{" @self @type (enum_entry (simple_identifier) @bind))
; A companion has no scope, so that its members are its class's.
(companion_object "object" @self @value (type_identifier) @bind)
(companion_object "companion" @bind "object" @self @value (#set! name "Companion"))
; A lambda without parameters has `it`, for which its brace stands.
(lambda_literal "{" @bind . (statements) (#set! name "it"))
(call_expression . (navigation_expression . (_) @each (navigation_suffix (_) @_method))
  (call_suffix (annotated_lambda (lambda_literal
    ["{" @bind (lambda_parameters . (variable_declaration (simple_identifier) @bind) .)])))
  (#any-of? @_method "all" "any" "filter" "find" "first" "flatMap" "forEach" "map" "mapNotNull" "none" "sumOf"))
(call_expression . (navigation_expression . (_) @value (navigation_suffix (_) @_method))
  (call_suffix (annotated_lambda (lambda_literal
    ["{" @bind (lambda_parameters . (variable_declaration (simple_identifier) @bind) .)])))
  (#any-of? @_method "also" "let" "takeIf" "takeUnless"))

(import_header (identifier . (_) @source))
(import_header (identifier (_) @of . (_) @key @access))
((import_header (identifier (_) @alias @value .)) @_import (#not-match? @_import "^import \\S+([*]| as )"))
(import_header (identifier (_) @value .) (import_alias (_) @alias))
(import_header (identifier (_) @open .) (wildcard_import))
