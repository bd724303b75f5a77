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
(import_spec path: (_) @module)
