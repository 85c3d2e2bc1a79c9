(declarations [
  (signature name: (_) @name)
  (function name: (_) @name)
  (bind name: (_) @name)] @function)
(class_declarations [
  (signature name: (_) @name)
  (function name: (_) @name)
  (bind name: (_) @name)] @function)
(field name: (_) @name) @variable
(data_family name: (_) @name) @type
(data_type name: (_) @name) @type
(newtype name: (_) @name) @type
(type_synonym name: (_) @name) @type
(type_family name: (_) @name) @type
(class name: (_) @name) @type
(instance name: (_) @name patterns: (_) @scope) @type

; Imports
(import module: (_) @from alias: (_) @alias) @import.prefix
(import module: (_) @from @alias !alias) @import.prefix
(import
  "qualified"? @unless
  module: (_) @from
  ["qualified" "hiding"]? @unless
  names: (_ (import_name . (_) @name))) @import
(import "qualified"? @unless module: (_) @from "qualified"? @unless !names) @import.all
(import "qualified"? @unless module: (_) @from "qualified"? @unless "hiding") @import.all

; Locals
(patterns) @local.all
(bind pattern: (_) @local.all)
(alternative pattern: (_) @local.all)
(local_binds (_ name: (_) @local))
