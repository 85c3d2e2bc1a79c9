(declarations [
  (signature name: (_) @name)
  (function name: (_) @name)
  (bind name: (_) @name)] @function)
(class_declarations [
  (signature name: (_) @name)
  (function name: (_) @name)
  (bind name: (_) @name)] @function)
(data_type name: (_) @name) @type
(newtype name: (_) @name) @type
(type_synonym name: (_) @name) @type
(type_family name: (_) @name) @type
(class name: (_) @name) @type
(instance name: (_) @name patterns: (_) @scope) @type

; Imports
(import module: (_) @from alias: (_) @alias) @import.prefix
(import module: (_) @from @alias !alias) @import.prefix
((import module: (_) @from names: (_ (import_name . (_) @name))) @import
  (#not-match? @import "\\b(qualified|hiding)\\b"))
((import module: (_) @from !names) @import.all (#not-match? @import.all "\\bqualified\\b"))
((import module: (_) @from "hiding") @import.all (#not-match? @import.all "\\bqualified\\b"))

; Locals
(patterns) @local.all
(bind pattern: (_) @local.all)
(alternative pattern: (_) @local.all)
(local_binds (_ name: (_) @local))
