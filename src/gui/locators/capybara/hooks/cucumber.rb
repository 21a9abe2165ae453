# frozen_string_literal: true

module TaitiLocators
  # Notes the Gherkin step that is running.
  module Step
    # An outline's step has the line of its example row too.
    def self.lines(location)
      location.to_s[/(:\d+)+\z/].to_s.scan(/\d+/).map(&:to_i)
    end

    def execute(*)
      outline = respond_to?(:source) && source.last.respond_to?(:all_locations) ? source.last.all_locations : []
      lines = [*outline, location].flat_map { |place| Step.lines(place) }
      TaitiLocators.scenario&.step = { path: location.file, lines: lines.uniq.sort }
      super
    end
  end
end

Cucumber::Core::Test::Step.prepend(TaitiLocators::Step)

# This runs before every `Before` hook, as one of those may sign in.
Around do |scenario, steps|
  path = scenario.location.file
  line = TaitiLocators::Step.lines(scenario.location).max
  TaitiLocators.start({ path: path, line: line, name: scenario.name }, "#{path}:#{line}")
  steps.call
end

# Cucumber's `passed?` means only "not failed", which is true of a pending scenario too.
After do |scenario|
  error = scenario.exception if scenario.failed?
  TaitiLocators.finish(scenario.status.to_s, error)
end
