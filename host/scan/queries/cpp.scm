(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name) @class
(concept_definition name: (_) @name) @class
(field_declaration declarator: (_) @name) @variable
(namespace_definition name: (_) @name) @scope
(template_parameter_list) @lead

(new_expression type: (_) @call)
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @inherit)

; -- Structure --
(namespace_identifier) @use @typename
(this) @self
; `a::b::c` nests to the right, so each name is made a member of the one before it.
(qualified_identifier name: (_) @of) @same
(qualified_identifier
  scope: (_) @of
  name: [(identifier) @key @access
         (type_identifier) @key @access
         (destructor_name) @key @access
         (operator_name) @key @access
         (template_type name: (_) @key @access)
         (template_function name: (_) @key @access)
         (qualified_identifier scope: [(namespace_identifier) @key @access (template_type name: (_) @key @access)])])
(qualified_identifier !scope name: [(identifier) @top (type_identifier) @top (qualified_identifier scope: (_) @top)])
(destructor_name (identifier) @label)
(field_expression argument: (_) @of field: (template_method name: (_) @key)) @access
(field_expression field: (qualified_identifier) @of) @same
(qualified_identifier scope: (_) @of name: (field_identifier) @key @access)
(field_initializer (field_identifier) @key @access (argument_list "(" @of @self))
(field_initializer (field_identifier) @key @access (initializer_list "{" @of @self))
(template_type name: (_) @of arguments: (_) @arguments) @generic
(template_function name: (_) @of) @same
(call_expression
  function: [(template_function name: (_) @_name arguments: (template_argument_list . (_) @of))
             (qualified_identifier name: (template_function name: (_) @_name arguments: (template_argument_list . (_) @of)))]
  (#match? @_name "^(make_shared|make_unique|\\w+_cast)$")) @same
(new_expression type: (_) @of) @invoke
(dependent_type (_) @of) @same
(lambda_expression) @local
; GoogleTest makes the body a method of the fixture.
(function_definition
  declarator: (function_declarator declarator: (_) @_macro parameters: (parameter_list . (_) @of))
  (#any-of? @_macro "TEST_F" "TEST_P")) @receiver
[(for_range_loop) (if_statement) (while_statement) (switch_statement) (catch_clause) (requires_expression)] @block
(class_specifier !name) @object
(alias_declaration) @flat
(field_declaration
  declarator: [(function_declarator parameters: (_) @block)
               (pointer_declarator declarator: (function_declarator parameters: (_) @block))
               (reference_declarator (function_declarator parameters: (_) @block))])
(declaration declarator: (reference_declarator (function_declarator parameters: (_) @block)))
; What a friend declares is no member.
(friend_declaration (declaration) @block)

(declaration type: (placeholder_type_specifier) @same declarator: (init_declarator value: (_) @of))
(declaration type: (placeholder_type_specifier) @same value: (_) @of)
(for_range_loop type: (_) @type declarator: (_) @bind)
(for_range_loop type: (placeholder_type_specifier) @element right: (_) @of)
(optional_parameter_declaration type: (_) @type declarator: (_) @bind)
(reference_declarator (_) @bind) @type
; Before an annotation, as in `int size_ GUARDED_BY(lock_)`, the name does not parse.
(field_declaration type: (_) @type (ERROR . [(identifier) (function_declarator parameters: (_) @block)] @bind .))
(pointer_declarator (ERROR . (identifier) @bind .) declarator: (function_declarator)) @type
(variadic_declarator (identifier) @bind)
(structured_binding_declarator (identifier) @bind)
(lambda_capture_initializer left: (_) @bind right: (_) @value)
(alias_declaration name: (_) @bind type: (_) @value)
(type_parameter_declaration (type_identifier) @parameter)
(variadic_type_parameter_declaration (type_identifier) @parameter)
(optional_type_parameter_declaration name: (_) @parameter)
(namespace_alias_definition name: (_) @alias (namespace_identifier) @value)
