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

; -- Structure --
[(identifier) (type_identifier)] @use
; As in `struct cart *cart`, a tag is not hidden by a variable.
(struct_specifier name: (type_identifier) @typename)
(union_specifier name: (type_identifier) @typename)
(enum_specifier name: (type_identifier) @typename)
(preproc_arg) @words
[(primitive_type) (sized_type_specifier) (string_literal) (number_literal)] @literal
(null) @nothing
(field_expression field: (field_identifier) @key) @access
(field_expression argument: (_) @of operator: "->" field: (field_identifier) @key) @access
; A smart pointer stands for what it holds, but these may be its own.
(field_expression argument: (_) @of field: (field_identifier) @key (#not-any-of? @key "get" "release" "reset")) @access
(field_designator (field_identifier) @key @access)
(declaration
  type: (_) @of
  declarator: (init_declarator
    value: (initializer_list (initializer_pair . designator: (field_designator (field_identifier) @key @access)))))
(offsetof_expression type: (_) @of member: (_) @key @access)
(call_expression function: (_) @of) @invoke
(subscript_expression argument: (_) @of) @element
(pointer_expression argument: (_) @of) @same
(parenthesized_expression (_) @of) @same
(cast_expression type: (_) @of) @same
(compound_literal_expression type: (_) @of) @same
(type_descriptor type: (_) @of) @same
(struct_specifier name: (_) @of !body) @same
(union_specifier name: (_) @of !body) @same
(struct_specifier !name) @object
(union_specifier !name) @object
(field_declaration type: [(struct_specifier !name) (union_specifier !name)] @base !declarator)
(type_definition) @flat
((enum_specifier body: (_)) @flat (#not-match? @flat "^enum\\s+(class|struct)\\s"))
[(compound_statement) (for_statement)] @block
(function_definition type: (_) @returns)
; The parameters of a prototype, or of a pointer to a function, end with it.
(function_declarator declarator: (parenthesized_declarator) parameters: (_) @block)
(declaration
  declarator: [(function_declarator parameters: (_) @block)
               (pointer_declarator
                 declarator: [(function_declarator parameters: (_) @block)
                              (pointer_declarator declarator: (function_declarator parameters: (_) @block))])])
(type_definition declarator: (function_declarator parameters: (_) @block))
(type_descriptor declarator: (_) @block)

; Each layer of a declarator hands the type inwards. A function stands for its result.
(declaration type: (_) @type declarator: (_) @bind)
(field_declaration type: (_) @type declarator: (_) @bind)
(parameter_declaration type: (_) @type declarator: (_) @bind)
(function_definition type: (_) @type declarator: (_) @bind)
(init_declarator declarator: (_) @bind) @type
(pointer_declarator declarator: (_) @bind) @type
(array_declarator declarator: (_) @bind) @type
(parenthesized_declarator (_) @bind) @type
(function_declarator declarator: [(identifier) (field_identifier) (parenthesized_declarator)] @bind) @type
(type_definition type: (_) @value declarator: (_) @bind)
; In `typedef struct cart cart`, the name would stand for itself.
(type_definition
  type: (struct_specifier "struct" @type @nothing name: (_) @_tag !body)
  declarator: (type_identifier) @bind
  (#eq? @_tag @bind))
(preproc_def name: (_) @bind)
(preproc_params (identifier) @bind)
