; Which blocks run around a scenario?
((call !receiver) @hook
  (#match? @hook "^(Before|After|Around|AfterStep)[ ({]"))
