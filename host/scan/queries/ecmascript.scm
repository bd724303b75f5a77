; What JavaScript and TypeScript share.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: (_) @name right: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
(function_expression name: (_) @name) @function
(class_declaration name: (_) @name) @class
(class name: (_) @name) @class
(variable_declarator name: (identifier) @name) @variable
[(arrow_function) (function_expression) (generator_function) (for_statement)] @local
(export_statement value: [(arrow_function) (function_expression)] @wrapper)
(expression_statement (call_expression function: (parenthesized_expression (_) @wrapper)))
[(comment) (decorator)] @lead

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(import_specifier name: (_) @import)
(import_clause (identifier) @import)
(import_statement source: (_) @module)
(export_statement source: (_) @module)
(call_expression
  function: [(identifier) (import)] @_loader
  arguments: (arguments . (string) @module)
  (#any-of? @_loader "require" "import"))
