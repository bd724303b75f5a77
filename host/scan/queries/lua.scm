(function_declaration
  name: [(identifier) @name (dot_index_expression field: (_) @name) (method_index_expression method: (_) @name)]) @function
(assignment_statement
  (variable_list . (dot_index_expression field: (_) @name))
  (expression_list . (function_definition))) @function
(variable_declaration
  (assignment_statement (variable_list . (identifier) @name) (expression_list . (function_definition)))) @function
((field name: (identifier) @name value: (function_definition)) @function (#not-match? @function "^\\["))
; Further in, a name that is assigned is more often an outer local than a global.
(chunk (assignment_statement (variable_list . (identifier) @name) (expression_list . (function_definition))) @function)
(chunk (assignment_statement (variable_list [(identifier) @name (dot_index_expression field: (_) @name)])) @variable
  (#not-eq? @name "__index"))
(chunk
  (variable_declaration (assignment_statement (variable_list (identifier) @name) (expression_list) @_value)) @variable
  (#not-match? @_value "^require\\b"))
(comment) @lead

(function_call
  name: [(identifier) @call (dot_index_expression field: (_) @member) (method_index_expression method: (_) @member)])
(field name: (identifier) @_name value: [(identifier) (dot_index_expression)] @inherit (#eq? @_name "__index"))
(function_call name: (identifier) @_loader arguments: (arguments . (string content: (_) @module) .) (#eq? @_loader "require"))
(arguments . (identifier) @_loader . (string content: (_) @module) . (#eq? @_loader "require"))

; -- Structure --
(identifier) @use
(attribute (identifier) @label)
(goto_statement (identifier) @label)
(label_statement (identifier) @label)
[(string) (number) (true) (false)] @literal
(nil) @nothing
(dot_index_expression table: (_) @of field: (_) @key) @access
(method_index_expression table: (_) @of method: (_) @key) @access
(bracket_index_expression table: (_) @of field: (string content: (_) @key)) @access
(function_call name: (_) @of) @invoke
(parenthesized_expression (_) @of) @same
(binary_expression left: (_) @of operator: "or") @same
(binary_expression operator: ["and" "or"] right: (_) @of) @same
(function_call
  name: (identifier) @_name
  arguments: (arguments . (string content: (_) @of @source) .)
  (#eq? @_name "require")) @same
(table_constructor) @object
(function_definition) @local
[(block) (for_statement) (repeat_statement)] @block
(return_statement (expression_list . (_) @result))

; A metatable is taken for a base, as it is with `Cart.__index = Cart`.
(function_call name: (identifier) @_name arguments: (arguments . (_) @of) (#eq? @_name "setmetatable")) @same
(function_call
  name: (identifier) @_name
  arguments: (arguments . (table_constructor "{" @base @same) . (_) @of)
  (#eq? @_name "setmetatable"))
(function_call
  name: (identifier) @_name
  arguments: (arguments . (identifier) . (_) @of)
  (#eq? @_name "setmetatable")) @same
(field name: (identifier) @_name value: (function_call) @base (#eq? @_name "__index"))

(variable_declaration (variable_list (identifier) @bind))
(variable_declaration (assignment_statement (variable_list (identifier) @bind)))
(variable_declaration (assignment_statement (variable_list . (identifier) @bind) (expression_list . (_) @value)))
(chunk (assignment_statement (variable_list (identifier) @export)))
(chunk
  (assignment_statement
    (variable_list . [(identifier) @bind (dot_index_expression field: (_) @bind)])
    (expression_list . (_) @value)))
((function_declaration name: (identifier) @export) @_all (#match? @_all "^function"))
(assignment_statement
  (variable_list . (dot_index_expression field: (_) @bind))
  (expression_list . (function_definition) @value))
(assignment_statement
  (variable_list . (dot_index_expression table: (_) @_self field: (_) @bind))
  (expression_list . (_) @value)
  (#eq? @_self "self"))
((field name: (identifier) @bind value: (_) @value) @_field (#not-match? @_field "^\\["))
(parameters (identifier) @bind)
(for_numeric_clause name: (_) @bind)
(for_generic_clause (variable_list (identifier) @bind) (expression_list) @each)
(function_declaration name: (method_index_expression table: (_) @value ":" @bind) (#set! name "self"))
(function_declaration
  name: (dot_index_expression table: (_) @value)
  parameters: (parameters . (identifier) @bind)
  (#eq? @bind "self"))
(assignment_statement
  (variable_list . (dot_index_expression table: (_) @value))
  (expression_list . (function_definition parameters: (parameters . (identifier) @bind)))
  (#eq? @bind "self"))

; These pass a name on: `local f = m.f`, `M.f = f` and `{ f = f }`.
(chunk
  (variable_declaration
    (assignment_statement (variable_list . (identifier) @alias) (expression_list . (dot_index_expression)))))
(chunk
  (assignment_statement
    (variable_list . (dot_index_expression table: (_) @holder field: (_) @alias))
    (expression_list . [(identifier) @_same (dot_index_expression field: (_) @_same)]))
  (#eq? @alias @_same))
((field name: (identifier) @alias value: [(identifier) @_same (dot_index_expression field: (_) @_same)]) @_field
  (#eq? @alias @_same) (#not-match? @_field "^\\["))
(variable_declaration
  (assignment_statement
    (variable_list . (identifier) . (identifier) @bind)
    (expression_list . (function_call (arguments . (identifier) @_loader . (string content: (_) @value @source) .))))
  (#eq? @_loader "require"))
(chunk (return_statement "return" @alias @hidden (expression_list . (_) @value)) (#set! name "="))
