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
(export_statement
  declaration: (lexical_declaration
    (variable_declarator
      name: [(object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
             (array_pattern (identifier) @name)]) @variable))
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

; -- Structure --
[(identifier) (shorthand_property_identifier)] @use
(this) @self
(super) @super
[(string) (template_string) (number) (regex) (true) (false)] @literal
[(null) (undefined)] @nothing
(member_expression object: (_) @of property: (_) @key) @access
(call_expression function: (_) @of) @invoke
(new_expression constructor: (_) @of) @invoke
(subscript_expression object: (_) @of) @element
(await_expression (_) @of) @same
(parenthesized_expression . (_) @of) @same
(assignment_expression right: (_) @of) @same
(ternary_expression consequence: (_) @of) @same
(ternary_expression alternative: (_) @of) @same
(binary_expression left: (_) @of operator: ["??" "||"]) @same
(binary_expression operator: ["??" "||" "&&"] right: (_) @of) @same
(array) @collection
(array (_) @of) @collection
[(object) (class)] @object
(object (spread_element (_) @base))
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @block
(return_statement (_) @result)
(arrow_function body: (expression) @result)

(variable_declarator name: (_) @bind !value) @value @nothing
(assignment_expression left: (identifier) @assign right: (_) @value)
(variable_declarator name: (_) @bind value: (_) @value)
(assignment_expression left: (member_expression property: (_) @bind) right: [(arrow_function) (function_expression)] @value)
(pair key: (property_identifier) @bind value: (_) @value)
(shorthand_property_identifier) @bind @value
(method_definition "get" name: (_) @bind @getter)
(arrow_function parameter: (_) @bind)
(catch_clause parameter: (_) @bind)
(for_in_statement left: (_) @bind)
(for_in_statement left: (_) @bind "of" right: (_) @each)
(object_pattern (shorthand_property_identifier_pattern) @bind @key) @from
(object_pattern (object_assignment_pattern left: (_) @bind @key)) @from
(object_pattern (pair_pattern key: (_) @key value: [(identifier) (object_pattern) (array_pattern)] @bind)) @from
(array_pattern [(identifier) (object_pattern) (array_pattern)] @bind) @from
(assignment_pattern left: (_) @bind)
(rest_pattern (identifier) @bind)
(call_expression
  function: (member_expression object: (_) @each property: (_) @_method)
  arguments: (arguments . (arrow_function parameter: (_) @bind))
  (#any-of? @_method "every" "filter" "find" "flatMap" "forEach" "map" "some"))

(import_statement (import_clause (named_imports) @within) source: (_) @prefix @source)
(import_specifier name: _ @value @alias !alias)
(import_specifier name: _ @value alias: (_) @alias)
(import_statement (import_clause (identifier) @alias) source: (_) @from @source (#set! key "default"))
(import_statement (import_clause (namespace_import (_) @alias)) source: (_) @value @source)
(call_expression
  function: [(identifier) (import)] @_loader
  arguments: (arguments . (string) @of @source)
  (#any-of? @_loader "require" "import")) @same

(export_statement (export_clause) @within source: (_) @prefix @source)
(export_specifier name: _ @value @alias @export !alias)
(export_specifier name: _ @value alias: _ @alias @export)
(export_statement "*" source: (_) @open @source)
(export_statement (namespace_export (_) @alias @export) source: (_) @value @source)
(export_statement "default" @alias @export value: (_) @value)
; What `memo(Card)` gives is most likely still used as `Card`.
(export_statement
  value: (call_expression
    arguments: (arguments . [(identifier) @of (call_expression arguments: (arguments . (identifier) @of))])) @perhaps)
(export_statement "default" @alias @export declaration: (_ name: (_) @value))
(export_statement declaration: (_ name: (_) @export))
(export_statement
  declaration: (_
    (variable_declarator
      name: [(identifier) @export
             (object_pattern [(shorthand_property_identifier_pattern) @export (pair_pattern value: (identifier) @export)])
             (array_pattern (identifier) @export)])))
(assignment_expression
  left: (member_expression) @alias @export
  right: [(identifier) (object) (call_expression) (new_expression) (member_expression) (assignment_expression)] @value
  (#eq? @alias "module.exports")
  (#set! name "="))
(assignment_expression
  left: (member_expression) @alias @export
  right: (_ name: (_) @value)
  (#eq? @alias "module.exports")
  (#set! name "="))
(assignment_expression
  left: (member_expression) @_module
  right: (object [(shorthand_property_identifier) @alias @export (pair key: (_) @alias @export value: (identifier))])
  (#eq? @_module "module.exports"))
(assignment_expression
  left: (member_expression object: (_) @_module property: (_) @export)
  right: (_) @value
  (#any-of? @_module "exports" "module.exports"))
(assignment_expression
  left: (member_expression object: (_) @_module property: (_) @alias)
  right: (identifier)
  (#any-of? @_module "exports" "module.exports"))
