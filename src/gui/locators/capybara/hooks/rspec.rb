# frozen_string_literal: true

module TaitiLocators
  # Hears from RSpec's reporter, which knows how an example ended after all of its hooks.
  module Examples
    def self.example_started(notification)
      example = notification.example
      return if example.skipped?

      path = example.metadata[:rerun_file_path]
      test = { path: path, line: example.metadata[:line_number], name: example.full_description }
      TaitiLocators.start(test, example.id)
    end

    def self.example_finished(notification)
      result = notification.example.execution_result
      TaitiLocators.finish(result.status.to_s, result.exception)
    end
  end
end

RSpec.configure do |config|
  config.before(:suite) do
    config.reporter.register_listener(TaitiLocators::Examples, :example_started, :example_finished)
  end
end
