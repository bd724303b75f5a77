(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(class_heritage (_) @inherit)

; -- Structure --
(formal_parameters (_) @bind)
(field_definition property: (_) @bind value: (_) @value)
(assignment_expression left: (member_expression object: (this) property: (_) @bind) right: (_) @value)
(import_specifier name: "default" @use)
(export_specifier name: "default" @use)
