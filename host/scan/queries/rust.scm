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
