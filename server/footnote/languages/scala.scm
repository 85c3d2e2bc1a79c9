(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(class_definition name: (_) @name) @type
(trait_definition name: (_) @name) @type
(object_definition name: (_) @name) @type
(enum_definition name: (_) @name) @type
(type_definition name: (_) @name) @type
(package_object name: (_) @name) @module
(given_definition name: (_) @name) @variable
(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable

; Imports
(package_clause name: (_) @from) @package
(import_declaration (identifier) @path @import .)
(import_declaration (identifier) @path @import . ",")
(import_declaration
  (identifier) @from
  . [(namespace_selectors) (namespace_wildcard) (as_renamed_identifier)] @import.group)
(namespace_selectors (identifier) @name @import)
(arrow_renamed_identifier name: (_) @name alias: (_) @alias) @import
(as_renamed_identifier name: (_) @name alias: (_) @alias) @import
(namespace_wildcard) @import.all

; Locals
(parameter name: (_) @local type: (_) @local.type)
(class_parameter name: (_) @local type: (_) @local.type)
(binding name: (_) @local type: (_)? @local.type)
(val_definition pattern: (_) @local type: (_)? @local.type value: (_) @local.value)
(var_definition pattern: (_) @local type: (_)? @local.type value: (_) @local.value)
(lambda_expression parameters: (identifier) @local)
(enumerator . (_) @local.all . "<-")
(case_clause pattern: (_) @local.all)
