(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(type_item name: (_) @name) @class
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(impl_item type: (_) @name) @scope
(mod_item name: (_) @name body: (_)) @scope
[(line_comment) (block_comment) (attribute_item)] @lead
(macro_invocation (token_tree) @items)

(call_expression function: (_) @call)
(struct_expression name: (_) @call)
(macro_invocation macro: (_) @call)
(token_tree (identifier) @token)
(impl_item trait: (_) @inherit)
(trait_item bounds: (trait_bounds (_) @inherit))
(mod_item !body) @module
(use_declaration) @module

; -- Structure --
[(identifier) (type_identifier)] @use
(self) @self
([(identifier) (type_identifier)] @self (#eq? @self "Self"))
(lifetime (identifier) @label)
(label (identifier) @label)
(type_binding name: (_) @label)
[(string_literal) (raw_string_literal) (integer_literal) (float_literal) (boolean_literal) (primitive_type)] @literal
(field_expression value: (_) @of field: (_) @key) @access
(scoped_identifier path: (_) @of name: (identifier) @key) @access
(scoped_type_identifier path: (_) @of name: (_) @key) @access
(struct_expression name: (_) @of body: (_ (field_initializer field: (_) @key @access)))
(struct_expression name: (_) @of body: (_ (shorthand_field_initializer (identifier) @key @access)))
(struct_pattern type: (_) @of (field_pattern name: (field_identifier) @key @access))
(call_expression function: (_) @of) @invoke
(call_expression function: (_) @_name arguments: (arguments . (_) @of)
  (#any-of? @_name "Some" "Ok" "Box::new" "Rc::new" "Arc::new")) @same
(generic_type type: (_) @of type_arguments: (_) @arguments) @generic
(index_expression . (_) @of) @element
(generic_function function: (_) @of) @same
(generic_type_with_turbofish type: (_) @of) @same
(struct_expression name: (_) @of) @same
(reference_expression value: (_) @of) @same
(unary_expression "*" (_) @of) @same
(try_expression (_) @of) @same
(await_expression (_) @of) @same
(parenthesized_expression (_) @of) @same
(type_cast_expression type: (_) @of) @same
(reference_type type: (_) @of) @same
(pointer_type type: (_) @of) @same
(dynamic_type trait: (_) @of) @same
(abstract_type trait: (_) @of) @same
(trait_bounds (_) @of) @same
(array_type element: (_) @of) @collection
[(tuple_type) (tuple_expression)] @tuple
(closure_expression) @local
[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @block
(impl_item type: (_) @of) @extension
(function_item return_type: (_) @returns)
(function_signature_item return_type: (_) @returns)

(field_declaration name: (_) @bind type: (_) @type)
(enum_variant name: (_) @bind)
(const_item name: (_) @bind type: (_) @type)
(static_item name: (_) @bind type: (_) @type)
(type_item name: (_) @bind type: (_) @value)
(type_parameter name: (_) @parameter)
(type_parameter name: (_) @parameter bounds: (_) @value)
(parameter pattern: (_) @bind type: (_) @type)
(closure_parameters (_) @bind)
(let_declaration pattern: (_) @bind)
(let_declaration pattern: (_) @bind type: (_) @type)
(let_declaration pattern: (_) @bind value: (_) @value)
(for_expression pattern: (_) @bind value: (_) @each)
(struct_pattern type: (_) @from (field_pattern name: (shorthand_field_identifier) @bind @key))
; In a pattern that can fail, a capital starts a constant or a variant.
(let_condition pattern: (_) @bind value: (_) @value (#not-match? @bind "^[A-Z]\\w*$"))
(tuple_pattern (_) @bind (#not-match? @bind "^[A-Z]\\w*$")) @from
(tuple_struct_pattern type: (_) @_variant (identifier) @bind
  (#any-of? @_variant "Some" "Ok") (#match? @bind "^[a-z_]")) @value
([(match_pattern . (identifier) @bind)
  (tuple_struct_pattern type: (_) (identifier) @bind)
  (field_pattern pattern: (identifier) @bind)
  (slice_pattern (identifier) @bind)
  (reference_pattern (identifier) @bind)
  (ref_pattern (identifier) @bind)
  (mut_pattern (identifier) @bind)
  (captured_pattern . (identifier) @bind)]
  (#match? @bind "^[a-z_]"))

[(crate) (super)] @source
(scoped_identifier name: (super)) @source
(scoped_identifier path: (self) @source)
(scoped_type_identifier path: (self) @source)
(scoped_use_list path: (self) @source)
(mod_item name: (_) @alias !body) @source @value
(scoped_use_list path: (_) @prefix list: (_) @within)
(use_declaration argument: [(identifier) @alias (scoped_identifier name: (_) @alias)] @value)
(use_list [(identifier) @alias (scoped_identifier name: (_) @alias)] @value)
(scoped_use_list path: [(identifier) @alias (scoped_identifier name: (_) @alias)] @value list: (use_list (self)))
(use_as_clause path: (_) @value alias: (_) @alias)
(use_wildcard (_) @open)
