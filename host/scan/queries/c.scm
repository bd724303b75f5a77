; C++ uses these too.
(function_definition declarator: (_) @name) @function
(preproc_function_def name: (_) @name) @function
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @class
(type_definition declarator: (_) @name) @class
(preproc_def name: (_) @name value: (_)) @variable
(enumerator name: (_) @name) @variable
; A prototype is told from a variable by its declarator.
(declaration declarator: (_) @name) @variable
(compound_statement) @local
(comment) @lead

(call_expression function: (_) @call)
(preproc_include path: (_) @module)
