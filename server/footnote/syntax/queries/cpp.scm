(class_specifier name: (_) @name body: (_)) @type
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(namespace_definition name: (_) @name) @module
(template_parameter_list) @leading
