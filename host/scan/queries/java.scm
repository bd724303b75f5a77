(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration name: (_) @name) @class
(field_declaration declarator: (_) @name) @variable
(constant_declaration declarator: (_) @name) @variable
(enum_constant name: (_) @name) @variable
(record_declaration parameters: (_ (formal_parameter name: (_) @name) @variable))
[(line_comment) (block_comment)] @lead

(method_invocation !object name: (_) @call)
(method_invocation object: (_) name: (_) @member)
(object_creation_expression type: (_) @call)
(superclass (_) @inherit)
(super_interfaces (type_list (_) @inherit))
(extends_interfaces (type_list (_) @inherit))
(import_declaration (scoped_identifier) @module @import .)
(import_declaration (_) @module . (asterisk))
(package_declaration [(identifier) (scoped_identifier)] @package)

; -- Structure --
(identifier) @use
(type_identifier) @use @typename
(this) @self
(super) @super
(package_declaration [(identifier) (scoped_identifier)] @source)
(labeled_statement (identifier) @label)
(break_statement (identifier) @label)
(continue_statement (identifier) @label)
[(string_literal) (class_literal) (integral_type) (floating_point_type) (boolean_type) (void_type)] @literal
((type_identifier) @literal (#eq? @literal "String"))
(null_literal) @nothing
(field_access object: (_) @of field: (identifier) @key) @access
(field_access object: (_) @of field: (this)) @same
(scoped_identifier scope: (_) @of name: (_) @key) @access
(scoped_type_identifier . (_) @of (type_identifier) @key .) @access
; No node spans only a receiver and its method, so the method's name stands for both.
(method_invocation object: (_) @of name: (_) @key @access)
(method_reference . (_) @of (identifier) @key @access @member .)
(method_reference . (_) @call "new")
(annotation name: (_) @of arguments: (_ (element_value_pair key: (_) @key @access)))
(method_invocation name: (_) @of) @invoke
(object_creation_expression type: (_) @of) @invoke
(generic_type . (_) @of (type_arguments) @arguments) @generic
(array_access array: (_) @of) @element
(array_type element: (_) @of) @collection
(array_creation_expression type: (_) @of) @collection
(cast_expression type: (_) @of) @same
(parenthesized_expression (_) @of) @same
(ternary_expression consequence: (_) @of) @same
(ternary_expression alternative: (_) @of) @same
(annotated_type (_) @of .) @same
(wildcard "extends" (_) @of .) @same
(type_bound (_) @of) @same
(catch_type (_) @of) @same
(lambda_expression) @local
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
 (switch_block) (switch_rule)] @block
; A base must be inside its class, and the arguments must not be, so the brace stands for it.
(object_creation_expression type: (_) @of (class_body "{" @same @base) @object)
(enum_body "{" @of (enum_constant body: (_ "{" @same @base) @object))
(method_declaration type: (_) @returns)

(type_parameter (type_identifier) @parameter)
(type_parameter (type_identifier) @parameter (type_bound) @value)
(field_declaration type: (_) @type declarator: (_ name: (_) @bind))
(constant_declaration type: (_) @type declarator: (_ name: (_) @bind))
; The brace stands for the enum, whose own name is no use of it.
(enum_body "{" @self @type (enum_constant name: (_) @bind))
(formal_parameter type: (_) @type name: (_) @bind)
(spread_parameter (_) @of . (variable_declarator name: (_) @bind)) @value @collection
(catch_formal_parameter (catch_type) @type name: (_) @bind)
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @bind) (#not-eq? @type "var"))
(local_variable_declaration declarator: (_ name: (_) @bind value: (_) @value))
(resource type: (_) @type name: (_) @bind (#not-eq? @type "var"))
(resource name: (_) @bind value: (_) @value)
(enhanced_for_statement type: (_) @type name: (_) @bind (#not-eq? @type "var"))
(enhanced_for_statement name: (_) @bind value: (_) @each)
(instanceof_expression right: (_) @type name: (_) @bind)
(type_pattern (_) @type . (identifier) @bind)
(record_pattern_component (_) @type . (identifier) @bind)
(lambda_expression parameters: (identifier) @bind)
(inferred_parameters (identifier) @bind)
(method_invocation object: (_) @each name: (_) @_method
  arguments: (_ (lambda_expression parameters: (identifier) @bind))
  (#any-of? @_method "forEach" "removeIf"))

(import_declaration (scoped_identifier name: (_) @alias) @value .)
(import_declaration (_) @open . (asterisk))
