# frozen_string_literal: true

# Written by `taiti locators record`, which replaces any change made here.
#
# Under `taiti locators`, tells taiti about each Capybara finder and uses the locator that it
# answers. In any other run, saves the page when a finder fails, for `taiti locators repair
# --captures`. What a scenario typed is hidden before anything leaves the browser.

require 'capybara'
require 'digest'
require 'fileutils'
require 'json'
require 'socket'
require 'tmpdir'

# Holds the scenario that is running.
module TaitiLocators
  HERE = File.realpath(__FILE__)
  SCRIPT = File.read(HERE, encoding: 'UTF-8').split(/^__END__\r?\n/, 2).last.to_s
  CALL = "(function () { #{SCRIPT}\n return taiti(...arguments); }).apply(null, arguments)".freeze
  CAPTURES = '.taiti/locators/captures'

  # A value this long is no everyday word, so later scenarios hide it too.
  DISTINCTIVE = 8

  class << self
    attr_accessor :scenario

    # An outline's step has the line of its example row too.
    def lines(location)
      location.to_s[/(:\d+)+\z/].to_s.scan(/\d+/).map(&:to_i)
    end

    def describe(error)
      "#{error.message.scrub.strip.lines.first.to_s.strip} (#{error.class})"
    end

    def start(path, line, name)
      typed = @typed = (@typed || []).select { |value| value.length >= DISTINCTIVE }
      test = { path: path, line: line, name: name }
      address = ENV.fetch('TAITI_LOCATORS', nil)
      self.scenario = Scenario.new(address ? Conversation.new(address, test) : Capture.new(test), typed)
    end

    def finish(passed, failure)
      scenario&.listener&.finish(passed, failure)
    ensure
      self.scenario = nil
    end
  end

  # One call of a finder, and the page that it saw.
  class Lookup
    attr_reader :matched

    def initialize(scope, matched, facts, typed)
      @scope = scope
      @matched = matched
      @facts = facts
      @typed = typed
    end

    def message
      @facts.merge(page: script('read', matched))
    end

    def picture(subject)
      mask = script('mask', subject == 'match' ? matched : nil)
      return unless mask

      begin
        whole = subject == 'page' && whole_page(mask['whole'])
        whole ? { png: whole, view: mask['view'].merge('left' => 0, 'top' => 0) } : { png: window, view: mask['view'] }
      ensure
        script('unmask', nil)
      end
    end

    private

    def script(action, element)
      order = { 'action' => action, 'typed' => @typed, 'locator' => @facts[:locator] }
      scope = @scope.is_a?(Capybara::Node::Element) ? @scope : nil
      JSON.parse(@scope.session.evaluate_script(CALL, order, element, scope))
    end

    def whole_page(parameters)
      browser = @scope.session.driver.browser
      return unless browser.respond_to?(:execute_cdp)

      browser.execute_cdp('Page.captureScreenshot', **parameters.transform_keys(&:to_sym))['data']
    end

    def window
      Dir.mktmpdir do |folder|
        path = File.join(folder, 'window.png')
        @scope.session.driver.save_screenshot(path)
        [File.binread(path)].pack('m0')
      end
    end
  end

  # Talks to the taiti that started this run, one JSON document a line.
  class Conversation
    def initialize(address, test)
      port, token = address.split(':')
      @socket = while_taiti_runs { TCPSocket.new('127.0.0.1', port.to_i) }
      ask(token: token, **test)
    end

    def consider(lookup)
      answer = ask(lookup: lookup.message)
      answer = ask(picture: picture(lookup, answer['picture'])) while answer['picture']
      answer['use']
    end

    def trouble(error)
      ask(trouble: TaitiLocators.describe(error))
    end

    def finish(passed, failure)
      ask(end: { passed: passed, failure: failure })
      @socket.close
    end

    private

    # taiti waits for an answer, even if there is no picture to be had.
    def picture(lookup, subject)
      lookup.picture(subject)
    rescue StandardError
      nil
    end

    def ask(message)
      answer = while_taiti_runs do
        @socket.puts(JSON.generate(message))
        @socket.readline
      end
      JSON.parse(answer.force_encoding('UTF-8'))
    end

    # Cucumber would take `abort` for one failed scenario, and go on to the rest with its browser open.
    def while_taiti_runs
      yield
    rescue IOError, SystemCallError
      Cucumber.wants_to_quit = true
      abort('taiti has stopped')
    end
  end

  # Keeps the page on which a scenario's last finder failed, until the scenario passes.
  class Capture
    def initialize(test)
      @test = test
      @name = Digest::SHA256.hexdigest(JSON.generate(test))[0, 16]
      @capture = nil
    end

    def consider(lookup)
      @capture = nil
      return if lookup.matched

      message = lookup.message
      message[:locator] = message[:page]['locator'].to_s
      @capture = { schema: 1, test: @test, lookup: message, picture: lookup.picture('page') }
      nil
    end

    def finish(passed, _failure)
      path = File.join(CAPTURES, "#{@name}.json")
      FileUtils.rm_f(path)
      return if passed || !@capture

      FileUtils.mkdir_p(CAPTURES)
      File.write(path, JSON.generate(@capture))
    end
  end

  # Watches the finders of one scenario.
  class Scenario
    attr_reader :listener, :typed
    attr_accessor :step

    def initialize(listener, typed)
      @listener = listener
      @typed = typed
      @step = nil
      @counts = Hash.new(0)
      @busy = false
    end

    # The block runs the finder with the arguments that it is given.
    def find(scope, arguments, options, &finder)
      kind, text = locator(scope, arguments)
      return finder.call(arguments) if @busy || !text || !scope.session.driver.wait?

      begin
        @busy = true
        watch(scope, facts(scope, kind, text, options), arguments, &finder)
      ensure
        @busy = false
      end
    end

    private

    def watch(scope, facts, arguments, &finder)
      matched, error = attempt(scope) { finder.call(arguments) }
      other = consult(Lookup.new(scope, matched, facts, typed))
      matched = finder.call([other['kind'].to_sym, other['text']]) if other
      raise error if error && !other

      @counts[facts.values_at(:kind, :locator)] += 1
      matched
    end

    # Inside `check` or `select` a finder does not wait, and a slow page would look broken.
    def attempt(scope)
      session = scope.session
      synchronized = session.synchronized
      session.synchronized = false if listener.is_a?(Conversation)
      [yield, nil]
    rescue Capybara::ElementNotFound => e
      [nil, e]
    ensure
      session.synchronized = synchronized
    end

    # Watching must never fail a scenario that would pass.
    def consult(lookup)
      listener.consider(lookup)
    rescue StandardError => e
      listener.trouble(e) if listener.is_a?(Conversation)
      nil
    end

    # An option is a value to choose, and `/html` is how Capybara itself reads a page's text.
    def locator(scope, arguments)
      kind, text = arguments.first.is_a?(Symbol) ? arguments : [scope.session.config.default_selector, arguments.first]
      return unless (text.is_a?(String) || text.is_a?(Symbol)) && !kind.to_s.end_with?('option') && text != '/html'

      [kind.to_s, text.to_s]
    end

    def facts(scope, kind, text, options)
      config = scope.session.config
      calls = caller_locations.to_a
      {
        kind: kind, locator: text, occurrence: @counts[[kind, text]], step: step, frames: frames(calls),
        action: calls.any? { |call| call.path.to_s.end_with?('capybara/node/actions.rb') },
        visible_only: [true, :visible].include?(options.fetch(:visible, config.ignore_hidden_elements)),
        prefers_exact: %i[smart prefer_exact].include?(options.fetch(:match, config.match))
      }
    end

    # The project's own lines, innermost first.
    def frames(calls)
      root = File.join(Dir.pwd, '')
      calls.filter_map do |call|
        path = call.absolute_path.to_s
        next unless path.start_with?(root) && path != HERE && !path.include?('/gems/')

        { path: path.delete_prefix(root), line: call.lineno }
      end
    end
  end

  # Every action, and `within`, finds its element through `find`.
  module Finders
    def find(*arguments, **options, &filter)
      scenario = TaitiLocators.scenario
      return super unless scenario

      scenario.find(self, arguments, options) { |given| super(*given, **options, &filter) }
    end

    # With a count among its options, it may rightly find nothing.
    def first(*arguments, **options, &filter)
      scenario = TaitiLocators.scenario
      return super if !scenario || (options.keys & %i[minimum count between]).any?

      scenario.find(self, arguments, options) { |given| super(*given, **options, &filter) }
    end
  end

  # Notes what is put into a field, so that it can be hidden.
  module Filling
    def set(value, **options)
      TaitiLocators.scenario&.typed&.push(value.to_s) unless [true, false].include?(value)
      super
    end
  end

  # The same for the answer to a dialog.
  module Prompting
    def accept_prompt(text = nil, **options)
      TaitiLocators.scenario&.typed&.push(options[:with].to_s)
      super
    end
  end

  # The same for single keys.
  module Typing
    def send_keys(*keys, **options)
      TaitiLocators.scenario&.typed&.concat(keys.flatten.grep(String))
      super
    end
  end

  # Notes the Gherkin step that is running.
  module Step
    def execute(*)
      outline = respond_to?(:source) && source.last.respond_to?(:all_locations) ? source.last.all_locations : []
      lines = [*outline, location].flat_map { |place| TaitiLocators.lines(place) }
      TaitiLocators.scenario&.step = { path: location.file, lines: lines.uniq.sort }
      super
    end
  end
end

Capybara::Node::Base.prepend(TaitiLocators::Finders)
Capybara::Node::Element.prepend(TaitiLocators::Filling, TaitiLocators::Typing)
Capybara::Session.prepend(TaitiLocators::Prompting, TaitiLocators::Typing)
Cucumber::Core::Test::Step.prepend(TaitiLocators::Step)

Before do |scenario|
  TaitiLocators.start(scenario.location.file, TaitiLocators.lines(scenario.location).max, scenario.name)
end

After do |scenario|
  error = scenario.exception
  TaitiLocators.finish(scenario.passed?, error && TaitiLocators.describe(error))
end
