; Which calls define a step?
;
; The keyword may be in any spoken language, so it is whatever does not start like an ordinary
; method. A call with neither a block nor a method's name is an old nested step.
((call !receiver method: (_) @_keyword arguments: (argument_list . (_)) block: (_)) @step
  (#not-match? @_keyword "^([a-z_]|(Before|After|Around|AfterStep|Transform|World|ParameterType)$)"))

((call !receiver method: (constant) arguments: (argument_list . [(regex) (string)] . (simple_symbol))) @step)
