(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(const_element . (name) @name) @variable
(comment) @lead

(function_call_expression function: [(name) (qualified_name)] @call)
(object_creation_expression [(name) (qualified_name)] @call)
(member_call_expression name: (name) @member)
(nullsafe_member_call_expression name: (name) @member)
(scoped_call_expression name: (name) @member)
(base_clause (_) @inherit)
(class_interface_clause (_) @inherit)
(use_declaration [(name) (qualified_name)] @inherit)
(namespace_use_clause . (_) @module @import)
(require_expression (_) @module)
(require_once_expression (_) @module)
(include_expression (_) @module)
(include_once_expression (_) @module)
(namespace_definition name: (_) @package)

; -- Structure --
; A variable keeps its `$`, so it never hides a function or a class.
[(name) (variable_name)] @use
(variable_name (name) @label)
(argument name: (_) @label)
(named_label_statement (name) @label)
(goto_statement (name) @label)
(namespace_definition name: (_) @source)
((variable_name) @self (#eq? @self "$this"))
([(name) (relative_scope)] @self (#any-of? @self "self" "static"))
([(name) (relative_scope)] @super (#eq? @super "parent"))
[(string) (encapsed_string) (integer) (float) (boolean)] @literal
((primitive_type) @literal (#any-of? @literal "bool" "false" "float" "int" "string"))
((primitive_type) @nothing (#any-of? @nothing "null" "void"))
(null) @nothing
((qualified_name prefix: (namespace_name) @of @source (name) @key) @access (#match? @access "^\\\\"))
((qualified_name) @path (#match? @path "^\\\\\\w+$"))
(qualified_name prefix: (namespace_name) @of (name) @key) @access
(namespace_name (name) @of . (name) @key @access)
(namespace_name (name) @of .) @same
(member_access_expression object: (_) @of name: (name) @key) @access
(nullsafe_member_access_expression object: (_) @of name: (name) @key) @access
(scoped_property_access_expression scope: (_) @of name: (variable_name (name) @key)) @access
(class_constant_access_expression . (_) @of (name) @key .) @access
(class_constant_access_expression . (_) @of (name) @_class . (#eq? @_class "class")) @same
(member_call_expression object: (_) @of name: (name) @key @access)
(nullsafe_member_call_expression object: (_) @of name: (name) @key @access)
(scoped_call_expression scope: (_) @of name: (name) @key @access)
(member_call_expression name: (name) @of) @invoke
(nullsafe_member_call_expression name: (name) @of) @invoke
(scoped_call_expression name: (name) @of) @invoke
(function_call_expression function: (_) @of) @invoke
(object_creation_expression . [(name) (qualified_name) (anonymous_class)] @of) @invoke
(subscript_expression . (_) @of) @element
(parenthesized_expression (_) @of) @same
(clone_expression (_) @of) @same
(assignment_expression right: (_) @of) @same
(binary_expression left: (_) @of operator: "??") @same
(binary_expression operator: "??" right: (_) @of) @same
(conditional_expression body: (_) @of) @same
(conditional_expression condition: (_) @of !body) @same
(conditional_expression alternative: (_) @of) @same
(optional_type (_) @of) @same
(union_type (_) @of) @same
(intersection_type (_) @of) @same
(type_list (_) @of) @same
(array_creation_expression) @collection
; Callables: `[$this, 'total']`, `[Cart::class, 'total']` and `array_map('total', …)`.
(array_creation_expression
  . (array_element_initializer . [(variable_name) (class_constant_access_expression)] @of .)
  . (array_element_initializer . (string (string_content) @key @access @call) .) .
  (#match? @of "^\\$this$|::class$"))
(function_call_expression
  function: (name) @_name
  arguments: (arguments . (argument (string (string_content) @use)))
  (#any-of? @_name "array_map" "call_user_func" "call_user_func_array" "function_exists" "is_callable"))
(anonymous_class) @object
[(anonymous_function) (arrow_function)] @local
(function_definition return_type: (_) @returns)
(method_declaration return_type: (_) @returns)
(anonymous_function return_type: (_) @returns)
(return_statement (_) @result)
(arrow_function body: (_) @result)

(enum_case name: (_) @bind)
(property_declaration type: (_) @type (property_element name: (variable_name (name) @bind)))
; Without a type, it holds what its class assigns to it.
(property_element name: (variable_name "$" @value @nothing (name) @bind))
(property_promotion_parameter name: (variable_name "$" @holder @self (name) @bind))
(property_promotion_parameter type: (_) @type name: (variable_name (name) @bind))
(property_promotion_parameter type: (_) @type name: (variable_name) @bind)
(simple_parameter name: (_) @bind)
(simple_parameter type: (_) @type name: (_) @bind)
(variadic_parameter name: (_) @bind) @value @collection
(variadic_parameter type: (_) @of) @collection
(catch_clause type: (_) @value name: (_) @bind)
(assignment_expression left: (variable_name) @bind right: (_) @value)
(augmented_assignment_expression left: (variable_name) @bind operator: "??=" right: (_) @value)
(assignment_expression
  left: (member_access_expression object: (_) @_this name: (name) @bind)
  right: (_) @value
  (#eq? @_this "$this"))
(list_literal (variable_name) @bind)
(static_variable_declaration name: (_) @bind)
(foreach_statement . (_) @each . [(variable_name) @bind (pair (variable_name) @bind .) (by_ref (variable_name) @bind)])
(foreach_statement (pair . (variable_name) @bind))
(global_declaration (variable_name) @outer)

(namespace_use_declaration (namespace_name) @source)
(namespace_use_clause . [(name) (qualified_name)] @path @value @alias !alias)
(namespace_use_clause . [(name) (qualified_name)] @path @value alias: (_) @alias)
