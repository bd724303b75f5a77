(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(delegate_declaration name: (_) @name) @class
(property_declaration name: (_) @name) @variable
(variable_declarator name: (_) @name) @variable
(namespace_declaration name: (_) @name) @scope
(block) @local
[(comment) (documentation_comment)] @lead

(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call)
(base_list (_) @inherit)
(using_directive (qualified_name) @module)
