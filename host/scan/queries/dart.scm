(function_declaration signature: (_) @name) @function
(getter_declaration signature: (_) @name) @function
(setter_declaration signature: (_) @name) @function
(external_function_declaration signature: (_) @name) @function
(local_function_declaration (function_signature) @name) @function
(method_declaration signature: (_ [(function_signature) (getter_signature) (setter_signature)] @name)) @function
(declaration [(function_signature) (getter_signature) (setter_signature)] @name) @function
; A constructor goes by its last name: `empty` for `Cart.empty()`.
(method_declaration signature: (_ [
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))])) @function
(declaration [
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))]) @function
; `_` is no name, so `Cart._()` goes by its class's.
((method_declaration signature: (_ (_ (identifier) @name . (identifier) @_last))) @function (#eq? @_last "_"))
((declaration (_ (identifier) @name . (identifier) @_last)) @function (#eq? @_last "_"))
(method_declaration signature: (_ (operator_signature "operator" @name))) @function
(class_declaration [name: (_) @name (mixin_application_class (identifier) @name)]) @class
(mixin_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(extension_type_declaration name: (_ (identifier) @name)) @class
(type_alias (type_identifier) @name) @class
(extension_declaration name: (_) @name) @scope
(initialized_identifier name: (_) @name) @variable
(static_final_declaration name: (_) @name) @variable
(enum_entry name: (_) @name) @variable
[(function_body) (function_expression)] @local
[(comment) (documentation_comment) (annotation)] @lead

(call_expression function: (_) @call)
(cascade_call_expression property: (_) @member)
(new_expression type: (_) @call)
(const_object_expression type: (_) @call)
(superclass type: (_) @inherit)
(mixins (_) @inherit)
(interfaces (_) @inherit)
(uri) @module

; -- Structure --
[(identifier) (identifier_dollar_escaped)] @use
(type_identifier) @use @typename
"this" @self
"super" @super
(label (identifier) @label)
(dotted_identifier_list (identifier) @label)
(typed_identifier name: (_) @label)
(record_type_field name: (_) @label)
[(string_literal) (decimal_integer_literal) (true) (false) (void_type)] @literal
((type_identifier) @literal (#any-of? @literal "String" "bool" "double" "int" "num"))
(null_literal) @nothing
(member_expression object: _ @of property: (_) @key) @access
(null_aware_member_expression object: _ @of property: (_) @key) @access
(assignable_expression object: _ @of property: (_) @key) @access
(cascade_member_expression object: (_) @of property: (_) @key) @access
(cascade_null_aware_member_expression object: (_) @of property: (_) @key) @access
(cascade . (_) @of) @same
(cascade . (_) @of (cascade_section [
  (cascade_selector (identifier) @key @access)
  (cascade_call_expression property: (_) @key @access)
  (_ . (_ . (cascade_selector (identifier) @key @access)))]))
(cascade_selector (identifier) @key @access)
(cascade_call_expression property: (_) @key @access)
(static_member_shorthand (identifier) @key @access)
; A dotted name here is flat, so each name stands for all up to it.
(type (type_identifier) @of . (type_identifier) @key @access)
(type (type_identifier) @of .) @same
(type (type_identifier) @of . (type_arguments) @arguments) @generic
(type (function_type) @of) @same
(constant_pattern (identifier) @of . "." . (identifier) @key @access)
(qualified_name (_) @of . (_) @key @access)
(new_expression type: (_) @of constructor: (_) @key @access)
(const_object_expression type: (_) @of constructor: (_) @key @access)
(constructor_invocation type: (_) @of constructor: (_) @key @access)
(redirecting_factory_constructor_signature target: (_) @of target_constructor: (_) @key @access)
(field_formal_parameter "this" @of name: (_) @key @access)
(super_formal_parameter "super" @of name: (_) @key @access)
(field_initializer name: (_) @key @access "=" @self @of)
(initializer_list_entry "super" @of (identifier) @key @access @member)
(redirection "this" @of (identifier) @key @access @member)
(object_pattern (type_identifier) @of (label (identifier) @key @access))
; A constructor's named argument may be a field.
(call_expression function: (identifier) @of arguments: (_ (named_argument (label ":" @perhaps))) (#match? @of "^_?[A-Z]"))
(call_expression function: (identifier) @_class
  arguments: (_ (named_argument (label (identifier) @key @access ":" @of))) (#match? @_class "^_?[A-Z]"))
(call_expression function: (_) @of) @invoke
(cascade_call_expression [function: (_) @of property: (_) @of]) @invoke
(new_expression type: (_) @of) @invoke
(const_object_expression type: (_) @of) @invoke
(instantiation_expression function: (_) @of) @same
(index_expression object: (_) @of) @element
(list_literal (type_arguments (_) @of)) @collection
(set_or_map_literal (type_arguments (_) @of .)) @collection
(null_assertion_expression value: (_) @of) @same
(parenthesized_expression (_) @of) @same
(await_expression (_) @of) @same
(type_cast_expression (type_cast (type) @of)) @same
(if_null_expression (_) @of) @same
(conditional_expression consequence: (_) @of) @same
(conditional_expression alternative: (_) @of) @same
(function_type) @local
[(block) (function_body) (for_statement) (for_element) (if_statement) (if_element) (switch_statement_case)
 (switch_expression_case) (try_statement)] @block
(extension_declaration class: (_) @of body: (_) @extension)
(mixin_declaration (type) @base)
(mixin_application (type) @base)
(function_signature return_type: (_) @returns)
(getter_signature return_type: (_) @returns)
(function_type . (type) @returns)
; A named constructor gives its class.
(constructor_signature "." @self @returns)
(constant_constructor_signature "." @self @returns)
(factory_constructor_signature "." @self @returns)
(redirecting_factory_constructor_signature "." @self @returns)

(type_parameter name: (_) @parameter)
(type_parameter name: (_) @parameter bound: (_) @value)
(type_alias (type_identifier) @bind "=" (type) @value)
(getter_signature name: (_) @bind @getter)
(initialized_identifier name: (_) @bind value: (_) @value)
(static_final_declaration name: (_) @bind value: (_) @value)
(declaration (type) @type . (_ (_ name: (_) @bind)))
(top_level_variable_declaration (type) @type . (_ (_ name: (_) @bind)))
(extension_type_representation type: (_) @type name: (_) @bind)
; The brace stands for the enum, whose own name is no use of it.
(enum_body "{" @self @type (enum_entry name: (_) @bind))
(initialized_variable_declaration name: (_) @bind)
(initialized_variable_declaration (type) @type [name: (_) @bind (initialized_identifier name: (_) @bind)])
(initialized_variable_declaration name: (_) @bind value: (_) @value)
(formal_parameter (identifier) @bind)
(formal_parameter (type) @type . (identifier) @bind .)
(variable_pattern name: (_) @bind)
(variable_pattern (type) @type name: (_) @bind)
(for_statement name: (_) @bind value: (_) @each)
(for_statement (type) @type name: (_) @bind)
(for_element name: (_) @bind value: (_) @each)
(catch_clause (identifier) @bind)
(call_expression
  function: (member_expression object: (_) @each property: (_) @_method)
  arguments: (_ . (function_expression parameters: (_ . (formal_parameter (identifier) @bind) .)))
  (#any-of? @_method "any" "every" "expand" "firstWhere" "forEach" "map" "where"))

(import_specification uri: (_ . (uri) @source @value) alias: (_) @alias)
(import_specification uri: (_ . (uri) @source @of) !alias
  (combinator "show" (identifier) @key @access))
(import_specification !alias (combinator "show" (identifier) @value @alias))
(combinator "hide" (identifier) @label)
; What a file exports or has as a part is found through its prefix.
(library_export uri: (_ . (uri) @source @open))
(part_directive uri: (_) @source @open)
