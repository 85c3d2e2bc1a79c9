(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
(class_declaration name: (_) @name) @type
(object_declaration name: (_) @name) @type
(type_alias type: (_) @name) @type
(property_declaration (variable_declaration . (identifier) @name)) @variable

; Imports
(package_header (qualified_identifier) @from) @package
(import (qualified_identifier) @path ["*" @unless (identifier) @alias]?) @import
(import (qualified_identifier) @from "*") @import.all

; Locals
(parameter (identifier) @local . (_) @local.type)
(class_parameter (identifier) @local . (_) @local.type)
(variable_declaration . (identifier) @local (_)? @local.type)
(property_declaration (variable_declaration . (identifier) @local .) "=" . (_) @local.value)
