; Which blocks run around a scenario?
((call !receiver method: (constant) @_name block: (_)) @hook
  (#any-of? @_name "Before" "After" "Around" "AfterStep"))
