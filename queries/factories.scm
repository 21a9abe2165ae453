; Which calls define a factory, in FactoryBot, FactoryGirl, Fabrication or Machinist?
((call) @factory
  (#match? @factory "^(([a-z]+[.])?(factory|Fabricator)[ (\n]+[:'\"]|Factory[.]define[ (]|[A-Za-z0-9_:]+[.]blueprint[ ({])"))
