; Which calls define a factory, in FactoryBot, FactoryGirl, Fabrication or Machinist?
((call method: (_) @_name arguments: (argument_list . [(simple_symbol) (string)])) @factory
  (#any-of? @_name "factory" "Fabricator"))

((call receiver: (constant) @_owner method: (identifier) @_name arguments: (_)) @factory
  (#eq? @_owner "Factory")
  (#eq? @_name "define"))

((call receiver: [(constant) (scope_resolution)] method: (identifier) @_name block: (_)) @factory
  (#eq? @_name "blueprint"))
