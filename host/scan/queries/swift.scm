; Captured whole, since a pattern for a function's children is slow to compile.
[(function_declaration) (protocol_function_declaration)] @function @name
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(class_declaration name: (type_identifier) @name) @class
(class_declaration name: (user_type) @name) @scope
(protocol_declaration name: (_) @name) @class
(typealias_declaration name: (type_identifier) @name) @class
(associatedtype_declaration name: (type_identifier) @name) @class
(property_declaration name: (pattern bound_identifier: (_) @name)) @variable
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @variable
(enum_entry name: (_) @name) @variable
(statements (property_declaration)) @local
[(comment) (multiline_comment)] @lead

(call_expression . [(simple_identifier) @call (navigation_expression suffix: (_ suffix: (_) @member))])
(constructor_expression constructed_type: (_) @call)
(inheritance_specifier inherits_from: (_) @inherit)
(import_declaration (identifier) @module)

; -- Structure --
(simple_identifier) @use
(type_identifier) @use @typename
(self_expression) @self
([(simple_identifier) (type_identifier)] @self (#any-of? @self "Self" "self"))
(super_expression) @super
(import_declaration (identifier (simple_identifier) @label))
(value_argument_label (simple_identifier) @label)
(parameter external_name: (_) @label)
(tuple_type_item name: (simple_identifier) @label)
(tuple_expression name: (_) @label)
(enum_type_parameters (simple_identifier) @label . ":")
(call_suffix name: (_) @label)
(pattern (simple_identifier) @label . ":")
[(line_string_literal) (multi_line_string_literal) (integer_literal) (boolean_literal)] @literal
((type_identifier) @literal (#any-of? @literal "Bool" "Double" "Int" "String" "Void"))
(nil_literal) @nothing
(navigation_expression . (_) @of (navigation_suffix (simple_identifier) @key) (#not-eq? @key "self")) @access
(navigation_expression . (_) @of (navigation_suffix) @_suffix (#eq? @_suffix ".self")) @same
(key_path_expression (type_identifier) @of) @same
; A dotted type is flat, so each name stands for all up to it.
(user_type (type_identifier) @of . (type_identifier) @key @access)
(user_type (type_identifier) @of . (type_arguments) . (type_identifier) @key @access)
(user_type (type_identifier) @of . (#not-eq? @of "Type")) @same
(user_type (type_identifier) @of . (type_identifier) @_last . (#eq? @_last "Type")) @same
(user_type (type_identifier) @of . (type_arguments) @arguments .) @generic
; In `.open`, the type is known only from what is around it.
(prefix_expression operation: "." target: (simple_identifier) @key @access)
(pattern "." . (simple_identifier) @key @access)
(pattern (user_type) @of . "." . (simple_identifier) @key @access)
(_ condition: "." . (simple_identifier) @key @access)
(switch_statement expr: (_) @of (switch_entry (switch_pattern (pattern . "." . (simple_identifier) @key @access))))
(property_declaration (type_annotation) @of . value: (prefix_expression operation: "." target: (simple_identifier) @key @access))
; An initializer's label may be a property.
(call_expression . (_) @of (call_suffix (value_arguments (value_argument ":" @perhaps)))
  (#match? @of "^([\\w.]+[.])?[A-Z]\\w*$"))
(call_expression . (_) @_type (call_suffix (value_arguments (value_argument name: (_) @key @access ":" @of)))
  (#match? @_type "^([\\w.]+[.])?[A-Z]\\w*$"))
(call_expression . (_) @of (call_suffix . [(value_arguments "(") (lambda_literal)])) @invoke
(call_expression . (_) @of (call_suffix (value_arguments "["))) @element
(constructor_expression constructed_type: (_) @of) @invoke
; The grammar reads `a + f()` as `(a + f)()`, and `!f()` and `.f()` likewise.
(call_expression . [(_ rhs: (_) @of) (prefix_expression target: (_) @of)] (call_suffix (value_arguments "(") @invoke))
(array_type (_) @of) @collection
(dictionary_type (_) @of .) @collection
(array_literal . (_) @of) @collection
(type_annotation (_) @of .) @same
(optional_type wrapped: (_) @of) @same
(opaque_type (_) @of) @same
(existential_type (_) @of) @same
(protocol_composition_type (_) @of) @same
(postfix_expression target: (_) @of) @same
(try_expression expr: (_) @of) @same
(await_expression expr: (_) @of) @same
(as_expression (_) @of .) @same
(tuple_expression . value: (_) @of .) @same
(nil_coalescing_expression (_) @of) @same
[(function_declaration) (lambda_literal) (function_type) (computed_property) (computed_setter)
 (willset_clause) (didset_clause)] @local
[(statements) (if_statement) (for_statement) (while_statement) (switch_entry) (catch_block)] @block
(class_declaration name: (user_type) @of) @extension
(function_declaration "->" . (_) @returns)
(protocol_function_declaration "->" . (_) @returns)
(function_type (_) @returns .)

(type_parameter . (type_identifier) @parameter)
(type_parameter . (type_identifier) @parameter (_) @value)
(typealias_declaration name: (type_identifier) @bind "=" (_) @value)
(pattern bound_identifier: (_) @bind)
(property_declaration name: (pattern bound_identifier: (_) @bind) . (type_annotation) @type)
(property_declaration name: (pattern bound_identifier: (_) @bind) . value: (_) @value)
(property_declaration name: (pattern (pattern (simple_identifier) @bind)))
(protocol_property_declaration name: (pattern bound_identifier: (_) @bind) (type_annotation) @type)
; The brace stands for the enum, whose own name is no use of it.
(enum_class_body "{" @self @type (enum_entry name: (_) @bind))
((parameter name: (simple_identifier) @bind (_) @type .) @_whole (#not-match? @_whole "[.]{3}$"))
(parameter name: (simple_identifier) @bind (_) @of . "..." @collection @type)
(lambda_parameter name: (simple_identifier) @bind)
(lambda_parameter name: (simple_identifier) @bind (_) @type .)
(capture_list_item name: (simple_identifier) @bind value: (_) @value)
(computed_setter (simple_identifier) @bind)
(willset_clause (simple_identifier) @bind)
(didset_clause (simple_identifier) @bind)
(for_statement item: (pattern bound_identifier: (_) @bind) collection: (_) @each)
(for_statement item: (pattern (pattern (simple_identifier) @bind)))
(pattern (value_binding_pattern) (pattern [(simple_identifier) @bind (pattern (simple_identifier) @bind)]))
(pattern (pattern bound_identifier: (_) @bind) . "as" (_) @type)
; With no value, as in `if let cart`, the name keeps its meaning.
(_ bound_identifier: (simple_identifier) @bind . "=" . (_) @value)
(_ bound_identifier: (simple_identifier) @bind . (type_annotation) @type)
(_ condition: (pattern . (simple_identifier) @bind .))
(lambda_literal "{" @bind (#set! name "$0"))
(call_expression . (navigation_expression . (_) @each suffix: (_ suffix: (_) @_method))
  (call_suffix (lambda_literal
    ["{" @bind (lambda_function_type (_ . (lambda_parameter name: (simple_identifier) @bind) .))]))
  (#any-of? @_method "allSatisfy" "compactMap" "contains" "filter" "first" "flatMap" "forEach" "map"))
