(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(operator_declaration "operator" @name) @function
(conversion_operator_declaration "operator" @name) @function
(indexer_declaration "this" @name) @function
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(delegate_declaration name: (_) @name) @class
(property_declaration name: (_) @name) @variable
(event_declaration name: (_) @name) @variable
(enum_member_declaration name: (_) @name) @variable
(variable_declarator name: (_) @name) @variable
(record_declaration (parameter_list (parameter name: (_) @name) @variable))
(namespace_declaration name: (_) @name @package) @scope
(file_scoped_namespace_declaration name: (_) @package)
(block) @local
[(comment) (documentation_comment)] @lead

(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call)
(base_list (_) @inherit)
(using_directive [(identifier) (qualified_name)] @module .)

; -- Structure --
(identifier) @use
(_ type: (identifier) @typename)
(method_declaration returns: (identifier) @typename)
(base_list (identifier) @typename)
(attribute name: (identifier) @typename)
(type_argument_list (identifier) @typename)
(as_expression right: (identifier) @typename)
(is_expression right: (identifier) @typename)
(qualified_name qualifier: (identifier) @typename)
"this" @self
"base" @super
(argument name: (_) @label)
(attribute_argument name: (_) @label ":")
(tuple_element name: (_) @label)
(labeled_statement (identifier) @label)
(anonymous_object_creation_expression (identifier) @label . "=")
(file_scoped_namespace_declaration name: (_) @source)
[(string_literal) (verbatim_string_literal) (interpolated_string_expression) (integer_literal)] @literal
((predefined_type) @literal (#not-eq? @literal "object"))
(null_literal) @nothing
; The name stands for the whole, since `Find<T>` has arguments after it.
(member_access_expression expression: _ @of name: [(identifier) @key @access (generic_name (identifier) @key @access)])
(member_access_expression name: (_) @of) @same
(qualified_name qualifier: (_) @of name: [(identifier) @key @access (generic_name (identifier) @key @access)])
(qualified_name name: (_) @of) @same
(alias_qualified_name name: (_) @of) @same
(member_binding_expression name: [(identifier) @key @access (generic_name (identifier) @key @access)])
(member_binding_expression name: (_) @of) @same
(conditional_access_expression condition: (_) @of [
  (member_binding_expression name: (identifier) @key @access)
  (_ . (member_binding_expression name: (identifier) @key @access))
  (_ . (_ . (member_binding_expression name: (identifier) @key @access)))])
(conditional_access_expression (_) @of .) @same
; What an initializer or a pattern sets or tests is a member of its type.
(initializer_expression (assignment_expression left: (identifier) @key @access))
(object_creation_expression type: (_) @of
  initializer: (_ (assignment_expression left: (identifier) @key @access)))
(variable_declaration type: (_) @of (variable_declarator (implicit_object_creation_expression
  (initializer_expression (assignment_expression left: (identifier) @key @access)))))
(with_expression . (_) @of (with_initializer . (identifier) @key @access))
(subpattern . (identifier) @key @access)
(recursive_pattern type: (_) @of (property_pattern_clause (subpattern . (identifier) @key @access)))
(attribute name: (_) @of (attribute_argument_list (attribute_argument name: (_) @key @access "=")))
(invocation_expression function: (_) @of) @invoke
(object_creation_expression type: (_) @of) @invoke
(generic_name (identifier) @of (type_argument_list) @arguments) @generic
(element_access_expression expression: (_) @of) @element
(array_type type: (_) @of) @collection
(array_creation_expression type: (_) @of) @same
(nullable_type type: (_) @of) @same
(ref_type type: (_) @of) @same
(scoped_type type: (_) @of) @same
(cast_expression type: (_) @of) @same
(as_expression right: (_) @of) @same
(primary_constructor_base_type type: (_) @of) @same
(parenthesized_expression (_) @of) @same
(await_expression (_) @of) @same
(postfix_unary_expression (_) @of) @same
(with_expression . (_) @of) @same
(binary_expression left: (_) @of operator: "??") @same
(binary_expression operator: "??" right: (_) @of) @same
(conditional_expression consequence: (_) @of) @same
(conditional_expression alternative: (_) @of) @same
[(lambda_expression) (anonymous_method_expression) (accessor_declaration)] @local
[(block) (arrow_expression_clause) (for_statement) (foreach_statement) (using_statement) (catch_clause)
 (switch_section) (switch_expression_arm) (query_expression)] @block
(delegate_declaration parameters: (_) @block)
(extension_declaration (receiver_parameter type: (_) @of) (extension_body) @extension)
(extension_declaration) @block
(method_declaration returns: (_) @returns)
(local_function_statement type: (_) @returns)

; Other files add to a namespace, so its name must not lead only to this one.
(namespace_declaration name: [(identifier) @bind @hidden (qualified_name name: (_) @bind @hidden)])
(type_parameter name: (_) @parameter)
(property_declaration type: (_) @type name: (_) @bind)
(event_declaration type: (_) @type name: (_) @bind)
(variable_declaration type: (_) @type (variable_declarator name: (_) @bind) (#not-eq? @type "var"))
(variable_declarator name: (_) @bind "=" (_) @value)
(parameter name: (_) @bind)
(parameter type: (_) @type name: (_) @bind)
(parameter_list type: (_) @type name: (_) @bind)
(receiver_parameter type: (_) @type name: (_) @bind)
(implicit_parameter) @bind
(accessor_declaration name: ["set" "init" "add" "remove"] @bind (#set! name "value"))
(foreach_statement type: (_) @type left: (identifier) @bind (#not-eq? @type "var"))
(foreach_statement left: (identifier) @bind right: (_) @each)
(catch_declaration type: (_) @type name: (_) @bind)
(declaration_expression name: (_) @bind)
(declaration_expression type: (_) @type name: (_) @bind)
(declaration_pattern type: (_) @type name: (_) @bind)
(recursive_pattern name: (_) @bind)
(recursive_pattern type: (_) @type name: (_) @bind)
(var_pattern name: (_) @bind)
(list_pattern name: (_) @bind)
(parenthesized_variable_designation name: (_) @bind)
(from_clause name: (_) @bind (_) @each .)
(let_clause name: (_) @bind (_) @value .)
(join_clause name: (_) @bind)
(join_into_clause name: (_) @bind)
(query_expression name: (_) @bind)
(invocation_expression
  function: (member_access_expression expression: (_) @each name: (_) @_method)
  arguments: (_ . (argument (lambda_expression parameters: (implicit_parameter) @bind)))
  (#any-of? @_method "All" "Any" "First" "FirstOrDefault" "ForEach" "OrderBy" "Select" "Where"))
; An extension method is a member of its receiver, and by `@field` of its own class too.
(method_declaration name: (_) @bind @field
  parameters: (_ . (parameter (modifier) @_this type: (_) @holder)) (#eq? @_this "this"))

(using_directive "using" . [(identifier) (qualified_name)] @source @open .)
(using_directive "static" (_) @open)
(using_directive name: (_) @alias (_) @value .)
