(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration name: (_) @name) @class
(field_declaration declarator: (_) @name) @variable
(constant_declaration declarator: (_) @name) @variable
(enum_constant name: (_) @name) @variable
[(line_comment) (block_comment)] @lead

(method_invocation !object name: (_) @call)
(method_invocation object: (_) name: (_) @member)
(object_creation_expression type: (_) @call)
(superclass (_) @inherit)
(super_interfaces (type_list (_) @inherit))
(extends_interfaces (type_list (_) @inherit))
(import_declaration (scoped_identifier) @module @import)
