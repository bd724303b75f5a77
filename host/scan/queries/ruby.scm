(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @class
; A module is mixed in and called by name, as a class is.
(module name: (_) @name) @class
(assignment left: (constant) @name) @variable
(comment) @lead

(call !receiver method: (_) @call)
(call receiver: (_) method: (_) @member)
(call receiver: [(constant) (scope_resolution)] @call method: (_) @_method (#eq? @_method "new"))
(superclass (_) @inherit)
(call
  method: (_) @_method
  arguments: (argument_list [(constant) (scope_resolution)] @inherit)
  (#any-of? @_method "include" "extend" "prepend"))
((call method: (_) @_method) @module (#any-of? @_method "require" "require_relative"))
