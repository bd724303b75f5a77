(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name) @class
(concept_definition name: (_) @name) @class
(field_declaration declarator: (_) @name) @variable
(namespace_definition name: (_) @name) @scope
(template_parameter_list) @lead

(new_expression type: (_) @call)
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @inherit)
