(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(internal_module name: (_) @name) @scope

(extends_clause value: (_) @inherit)
(implements_clause (_) @inherit)
(extends_type_clause type: (_) @inherit)
(import_require_clause source: (_) @module)

; -- Structure --
(type_identifier) @use @typename
(this_type) @self
((predefined_type) @literal (#not-any-of? @literal "any" "unknown" "object"))
(nested_type_identifier module: (_) @of name: (_) @key) @access
(nested_identifier object: (_) @of property: (_) @key) @access
(generic_type name: (_) @of type_arguments: (_) @arguments) @generic
(array_type (_) @of) @collection
(tuple_type) @tuple
(type_annotation (_) @of) @same
(union_type (_) @of) @same
(parenthesized_type (_) @of) @same
(readonly_type (_) @of) @same
(type_query (_) @of) @same
(constraint (_) @of) @same
(non_null_expression (_) @of) @same
(satisfies_expression . (_) @of) @same
(as_expression (_) . (_) @of .) @same
(as_expression (_) @of "const") @same
(intersection_type (_) @base) @object
(object_type) @object
[(function_type) (constructor_type) (call_signature) (construct_signature)] @local
[(conditional_type) (index_signature)] @block
(function_declaration return_type: (_) @returns)
(function_expression return_type: (_) @returns)
(function_signature return_type: (_) @returns)
(arrow_function return_type: (_) @returns)
(method_definition return_type: (_) @returns)
(method_signature return_type: (_) @returns)
(abstract_method_signature return_type: (_) @returns)
(function_type return_type: (_) @returns)
(constructor_type type: (_) @returns)

(variable_declarator name: (_) @bind type: (_) @type)
(required_parameter pattern: (_) @bind)
(required_parameter pattern: (_) @bind type: (_) @type)
(required_parameter pattern: (_) @bind value: (_) @value)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (_) @bind @field)
(optional_parameter pattern: (_) @bind)
(optional_parameter pattern: (_) @bind type: (_) @type)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (_) @bind @field)
(required_parameter name: (_) @label)
(optional_parameter name: (_) @label)
(index_signature name: (_) @label)
(type_predicate name: (_) @label)
(public_field_definition name: (_) @bind)
(public_field_definition name: (_) @bind type: (_) @type)
(public_field_definition name: (_) @bind value: (_) @value)
(property_signature name: (_) @bind type: (_) @type)
(enum_body name: (_) @bind)
(enum_assignment name: (_) @bind)
(type_alias_declaration name: (_) @bind value: (_) @value)
(type_parameter name: (_) @parameter)
(type_parameter name: (_) @parameter constraint: (_) @value)
(infer_type . (type_identifier) @parameter)
(mapped_type_clause name: (_) @parameter)
(call_expression
  function: (member_expression object: (_) @each property: (_) @_method)
  arguments: (arguments . (arrow_function parameters: (formal_parameters . (_ pattern: (_) @bind))))
  (#any-of? @_method "every" "filter" "find" "flatMap" "forEach" "map" "some"))

(import_require_clause (identifier) @alias source: (_) @value @source)
(export_statement "=" @alias @export (_) @value)
(export_statement (ambient_declaration [(_ name: (_) @export) (_ (variable_declarator name: (_) @export))]))
