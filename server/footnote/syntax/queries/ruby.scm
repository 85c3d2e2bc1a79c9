(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @type
(module name: (_) @name) @module
(assignment left: (constant) @name) @variable

; Tests are named by their titles.
(call
  method: (identifier) @_call
  arguments: (argument_list . (string) @name)
  block: (_)
  (#any-of? @_call "it" "test" "specify")) @function
