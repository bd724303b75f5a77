(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name) @class
(type_alias name: (_) @name) @class
(const_spec name: (_) @name) @variable
(var_spec name: (_) @name) @variable
(func_literal) @local
(comment) @lead

(call_expression function: (_) @call)
(composite_literal type: (_) @call)
(field_declaration !name type: (_) @inherit)
(interface_type (type_elem (_) @inherit))
(qualified_type) @qualified
(import_spec path: (_) @module)
(package_clause (_) @package)

; -- Structure --
[(identifier) (type_identifier) (package_identifier)] @use
(package_clause (_) @label)
((type_identifier) @literal
  (#any-of? @literal "bool" "byte" "error" "float64" "int" "int64" "rune" "string" "uint" "uint64"))
[(interpreted_string_literal) (raw_string_literal) (int_literal) (float_literal) (true) (false)] @literal
(nil) @nothing
(selector_expression operand: (_) @of field: (_) @key) @access
(qualified_type package: (_) @of name: (_) @key) @access
(call_expression function: (_) @of) @invoke
(call_expression function: (identifier) @_name arguments: (argument_list . (_) @of)
  (#any-of? @_name "append" "make" "new")) @same
(generic_type type: (_) @of type_arguments: (_) @arguments) @generic
(index_expression operand: (_) @of) @element
(unary_expression operator: "<-" operand: (_) @of) @element
(unary_expression operator: ["&" "*"] operand: (_) @of) @same
(composite_literal type: (_) @of) @same
(type_assertion_expression type: (_) @of) @same
(type_conversion_expression type: (_) @of) @same
(type_instantiation_expression type: (_) @of) @same
(slice_expression operand: (_) @of) @same
(parenthesized_expression (_) @of) @same
(parenthesized_type (_) @of) @same
(pointer_type (_) @of) @same
(parameter_declaration type: (_) @of) @same
(slice_type element: (_) @of) @collection
(array_type element: (_) @of) @collection
(implicit_length_array_type element: (_) @of) @collection
(map_type value: (_) @of) @collection
(channel_type value: (_) @of) @collection
[(expression_list) (parameter_list)] @tuple
[(struct_type) (interface_type)] @object
(function_type) @local
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case)] @block
(function_declaration result: (_) @returns)
(method_declaration result: (_) @returns)
(method_elem result: (_) @returns)
(func_literal result: (_) @returns)
(function_type result: (_) @returns)
(type_spec type: (_) @base)
; A struct's literal names its fields, where a map's has expressions.
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type)] @of
  body: (literal_value (keyed_element key: (literal_element (identifier) @key) @access)))
(literal_element (literal_value (keyed_element key: (literal_element (identifier) @label))))

(method_declaration receiver: (parameter_list (_ type: (_) @holder)) name: (_) @bind)
(type_alias name: (_) @bind type: (_) @value)
(type_parameter_declaration name: (_) @parameter type: (_) @value)
(field_declaration name: (_) @bind type: (_) @type)
(field_declaration !name type: [(type_identifier) @bind (qualified_type name: (_) @bind)] @type)
(parameter_declaration name: (_) @bind type: (_) @type)
(variadic_parameter_declaration name: (_) @bind type: (_) @of) @value @collection
(var_spec name: (_) @bind type: (_) @type)
(var_spec . name: (_) @bind . value: (expression_list . (_) @value .))
(const_spec name: (_) @bind type: (_) @type)
(const_spec . name: (_) @bind . value: (expression_list . (_) @value .))
(short_var_declaration left: (_) @bind right: (_) @value)
(short_var_declaration left: (expression_list (identifier) @bind) @from)
(receive_statement left: (expression_list . (identifier) @bind) ":=" right: (_) @value)
(range_clause left: (expression_list (identifier) @bind) ":=")
(range_clause left: (expression_list (_) . (identifier) @bind) ":=" right: (_) @each)
(type_switch_statement alias: (_) @bind)

(import_spec !name path: (_) @source @value @alias)
(import_spec name: (package_identifier) @alias path: (_) @source @value)
(import_spec name: (dot) path: (_) @source @open)
