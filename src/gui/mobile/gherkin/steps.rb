# frozen_string_literal: true

# Needs Ruby 3 and the gems appium_lib_core and rexml. APPIUM_CAPABILITIES names a YAML or JSON file of
# capabilities, and APPIUM_URL the server, if it is not http://127.0.0.1:4723.
require 'appium_lib_core'
require 'json'
require 'rexml/document'
require 'uri'
require 'yaml'

# What the steps of mobile.feature are made of.
module TaitiMobile
  # A quoted argument of a step, written as in JSON.
  TEXT = '("(?:[^"\\\\]|\\\\.)*")'
  # The longest wait for an element or a screen, in seconds.
  PATIENCE = 5

  # Raised by a gesture that the device cannot do, or not on this screen.
  class Impossible < StandardError; end

  # Waits until the block gives something true, and returns what it gave last.
  def self.eventually
    deadline = Time.now + PATIENCE
    loop do
      result = yield
      return result if result || Time.now > deadline

      sleep 0.2
    end
  end

  # Reads a variable of the environment, and keeps its value out of the messages of failures.
  def self.secret(name) = ENV.fetch(name).tap { |value| (@secrets ||= []) << value.strip }

  def self.conceal(text)
    forms = (@secrets || []).flat_map { |value| [value, value.inspect[1..-2], URI.encode_www_form_component(value)] }
    text.gsub(/#{Regexp.union(forms.reject(&:empty?).sort_by { |form| -form.size }).source}/i, '[secret]')
  end

  # The user's capabilities, with the defaults that a run needs.
  class Capabilities
    def initialize(path)
      @given = YAML.safe_load(File.read(path, mode: 'r:bom|utf-8'))
    end

    # As in Appium, those inside appium:options come first.
    def [](name)
      scopes = [@given['appium:options'] || @given['options'] || {}, @given]
      scopes.flat_map { |scope| scope.values_at(name, "appium:#{name}") }.compact.first
    end

    def ios? = self['platformName'].to_s.casecmp?('ios')

    # The session launches the app itself, as only that applies all of the user's capabilities.
    def for_session
      defaults = { 'forceAppLaunch' => true }
      defaults['settings[waitForIdleTimeout]'] = 100 unless ios? || self['settings']&.key?('waitForIdleTimeout')
      defaults.select { |name, _| self[name].nil? }.merge(@given).transform_keys(&:to_sym)
    end

    # What the session launches an iOS app with, which a later launch must be told again.
    def ios_launch
      process = self['processArguments'] || {}
      process = JSON.parse(process) if process.is_a?(String)
      languages = self['language'] ? %w[-AppleLanguages -NSLanguages].product(["(#{self['language']})"]) : []
      locale = self['locale'] ? ['-AppleLocale', self['locale']] : []
      { arguments: [*process['args'], *languages.flatten, *locale],
        environment: (process['env'] || {}).merge({ 'TZ' => self['appTimeZone'] }.compact) }
    end
  end

  # The app's process: starting, pausing and ending it.
  class App
    def initialize(driver, capabilities)
      @driver = driver
      @capabilities = capabilities
      @ios = capabilities.ios?
      @id = find_id
    end

    # Drivers complain of an app that is slow to go, and it must be launched all the same.
    def launch_unless_session_did
      return unless @capabilities['autoLaunch'] == false

      optional { mobile('terminateApp', **named) }
      restart
    end

    def pause = named && mobile('backgroundApp', seconds: -1)

    def resume = mobile('activateApp', **named)

    def restart = @ios ? mobile('launchApp', **named, **@capabilities.ios_launch) : resume

    def open(url) = mobile('deepLink', url: url, (@ios ? :bundleId : :package) => named.values.first)

    # Android's terminateApp would also throw away the state that the app saved.
    def kill
      am_kill = -> { mobile('shell', command: 'am', args: ['kill', named[:appId]]) }
      # It spares an app in the foreground, so this only asks whether the shell is allowed.
      raise Impossible, 'Appium does not allow uiautomator2:adb_shell' unless @ios || optional(&am_kill)

      pause
      sleep 2
      optional { @ios ? mobile('terminateApp', **named) : am_kill.call }
      return if TaitiMobile.eventually { mobile('queryAppState', **named) <= 1 }

      resume
      raise Impossible, 'the system did not end the app'
    end

    def mobile(command, **arguments) = @driver.execute_script("mobile: #{command}", arguments)

    # Whether the driver did what the block asks.
    def optional
      yield
      true
    rescue Selenium::WebDriver::Error::WebDriverError
      false
    end

    private

    # What is in front may be a system dialog, so that is asked last, and only of iOS.
    def find_id
      name = @ios ? 'bundleId' : 'appPackage'
      id = @capabilities[name] || @driver.capabilities[name] || @driver.capabilities["appium:#{name}"]
      id || (app_in_front if @ios)
    end

    def app_in_front
      id = nil
      optional { id = mobile('activeAppInfo')['bundleId'] }
      id unless id&.start_with?('com.apple.')
    end

    def named
      raise Impossible, 'the driver does not name the app; set appPackage or bundleId' unless @id

      { (@ios ? :bundleId : :appId) => @id }
    end
  end

  # One Appium session.
  class Device
    STRATEGIES = { 'name' => :accessibility_id, 'accessibility' => :accessibility_id }.freeze

    attr_reader :driver, :app

    def initialize
      capabilities = Capabilities.new(ENV.fetch('APPIUM_CAPABILITIES'))
      server = { server_url: ENV.fetch('APPIUM_URL', 'http://127.0.0.1:4723') }
      @ios = capabilities.ios?
      @titles = []
      @turned = false
      @driver = Appium::Core.for(capabilities: capabilities.for_session, appium_lib: server).start_driver
      @app = App.new(@driver, capabilities)
    end

    # The next session would start on its side if the device stayed turned.
    def quit
      app.optional { rotate } if @turned
      driver.quit
    end

    # The elements that a locator such as "id=start" finds.
    def all(locator)
      strategy, value = locator.split('=', 2)
      return driver.find_elements(STRATEGIES.fetch(strategy, strategy.to_sym), value) unless strategy == 'text'

      driver.find_elements(:xpath, "//*[@text = #{quote(value)} or @label = #{quote(value)}]")
    end

    def find(locator)
      TaitiMobile.eventually { all(locator).find(&:displayed?) } || raise("nothing matches #{locator}")
    end

    def tap_on(locator)
      element = find(locator)
      title = navigation_bar&.[]('name') if @ios
      @titles = [*titles_before(title), title] if title
      element.click
    end

    # A later Back would close an open keyboard. hideKeyboard presses Escape or Done, which may submit.
    def fill(locator, text)
      find(locator).tap(&:clear).send_keys(text)
      app.optional { driver.back if app.mobile('isKeyboardShown') } unless @ios
    end

    # Appium ends a session that gets no command for a minute.
    def wait(seconds) = seconds.times { sleep(1) && driver.window_rect }

    def rotate
      held = driver.orientation.to_s.downcase.to_sym
      driver.rotation = held == :portrait ? :landscape : :portrait
      @turned = !@turned
    rescue Selenium::WebDriver::Error::WebDriverError => e
      raise if @turned || !e.message.match?(/locked programmatically|Unable To Rotate/)

      # The driver has turned the device, though the app did not follow.
      app.optional { driver.rotation = held }
      raise Impossible, 'the app keeps this screen in one orientation'
    end

    # On iOS, the driver's own Back taps whatever button comes first, even Delete.
    def back
      return driver.back unless @ios

      bar = navigation_bar
      button = bar&.get_elements('.//XCUIElementTypeButton')&.first || {}
      name = ([button['name'], button['label']] & ['Back', 'BackButton', *titles_before(bar&.[]('name')).last]).first
      raise Impossible, 'the screen has no back button in a navigation bar' unless name

      path = "//XCUIElementTypeNavigationBar//XCUIElementTypeButton[@name = #{quote(name)} or @label = #{quote(name)}]"
      driver.find_elements(:xpath, path).last.click
    end

    def menu
      raise Impossible, 'iOS has no Menu button' if @ios

      app.mobile('pressKey', keycode: 82)
    end

    def pinch(open)
      return app.mobile('pinch', scale: open ? 2.0 : 0.5, velocity: open ? 1.0 : -1.0) if @ios

      screen = driver.window_rect
      area = { left: screen.width / 4, top: screen.height / 4, width: screen.width / 2, height: screen.height / 2 }
      app.mobile(open ? 'pinchOpenGesture' : 'pinchCloseGesture', **area, percent: 0.5)
    end

    private

    def quote(text) = "concat('#{text.gsub("'") { %(', "'", ') }}', '')"

    def navigation_bar
      bars = REXML::Document.new(driver.page_source).get_elements('//XCUIElementTypeNavigationBar')
      bars.reject { |bar| bar['visible'] == 'false' }.last
    end

    # The titles of the screens from which the one with this title was opened.
    def titles_before(title) = @titles.take_while { |known| known != title }
  end

  # Moves a finger over the screen.
  module Finger
    SWIPES = { 'left' => [-1, 0], 'right' => [1, 0], 'up' => [0, -1], 'down' => [0, 1] }.freeze

    # The finger starts and ends at these shares of the screen's height, and stops before it lifts.
    def self.drag(driver, shares)
      screen = driver.window_rect
      from, to = shares.map { |share| [screen.width / 2, (screen.height * share).to_i] }
      driver.action.move_to_location(*from).pointer_down(:left).move_to_location(*to, duration: 0.6)
            .move_to_location(*to, duration: 0.3).pointer_up(:left).perform
    end

    def self.swipe(driver, area, direction)
      across, down = SWIPES.fetch(direction)
      from, to = [-0.3, 0.3].map { |share| point(area, 0.5 + (across * share), 0.5 + (down * share)) }
      driver.action.move_to_location(*from).pointer_down(:left).move_to_location(*to, duration: 0.2)
            .pointer_up(:left).perform
    end

    def self.point(area, across, down) = [area.x + (area.width * across), area.y + (area.height * down)].map(&:to_i)
  end

  # What the steps of a feature share.
  module Gestures
    # Does a gesture. Once one is impossible, the rest of its feature is passed over, and that is said once.
    def gesture
      yield unless @skipping
    rescue Impossible => e
      @skipping = true
      # Cucumber calls this `log` from version 4 on, and `puts` before.
      send(respond_to?(:log) ? :log : :puts, "Skipped: #{e.message}") unless @told&.include?(e.message)
      @told = [*@told, e.message]
    end
  end

  # Compares screens by their elements.
  class Oracle
    SHOWN = %w[text content-desc label value checked selected enabled].freeze
    RELATIONS = {
      'equals' => ->(now, was) { now == was },
      'is part of' => ->(now, was) { (now - was).empty? },
      'includes' => ->(now, was) { (was - now).empty? },
      'overlaps' => ->(now, was) { was.empty? || !(now & was).empty? }
    }.freeze

    attr_reader :ignored

    def initialize(device)
      @device = device
      @remembered = []
      @ignored = []
    end

    # Keeps the screen, and which of its elements change by themselves.
    def remember
      TaitiMobile.eventually { screen.tap { sleep 0.2 } == screen }
      first = screen
      sleep 1.2
      last = screen
      @remembered.push([last, (first.keys | last.keys).reject { |path| first[path] == last[path] }])
    end

    # The relation is a key of RELATIONS.
    def check(relation)
      view, restless = @remembered.pop
      was = view.except(*restless).values
      now = []
      sleep 0.2
      return if TaitiMobile.eventually { RELATIONS.fetch(relation).call(now = screen.except(*restless).values, was) }

      differences = TaitiMobile.conceal("gone: #{was - now}, new: #{now - was}")
      raise "expected a screen that #{relation} the one remembered; #{differences}"
    end

    def forget = @remembered.pop

    def check_not_blank
      return if !content?(@remembered.last.first) || TaitiMobile.eventually { content?(screen) }

      raise 'once turned, the screen is blank'
    end

    private

    def content?(view) = view.values.any? { |_name, *shown| !(shown - ['', 'true', 'false']).empty? }

    # What each visible leaf shows, by its path.
    def screen
      hidden = ignored.flat_map { |locator| @device.all(locator) }.map(&:rect)
      source = REXML::Document.new(@device.driver.page_source)
      leaves = source.get_elements('//*[not(*)]') - source.get_elements('//XCUIElementTypeKeyboard//*')
      leaves.reject { |leaf| hidden?(leaf, hidden) }
            .to_h { |leaf| [leaf.xpath, [leaf.name, *SHOWN.filter_map { |name| leaf[name] }]] }
    end

    def hidden?(leaf, areas)
      x, y = (leaf['bounds']&.scan(/-?\d+/) || [leaf['x'], leaf['y']]).map(&:to_i)
      [leaf['displayed'], leaf['visible']].include?('false') || areas.any? { |area| covers?(area, x, y) }
    end

    def covers?(area, left, top) = (0...area.width).cover?(left - area.x) && (0...area.height).cover?(top - area.y)
  end
end

text = TaitiMobile::TEXT

World(TaitiMobile::Gestures)

Given(/^the app is started$/) do
  @device = TaitiMobile::Device.new
  @oracle = TaitiMobile::Oracle.new(@device)
  @device.app.launch_unless_session_did
end

After('@mobile') { @device&.quit }

Given(/^#{text} is ignored$/) { |locator| @oracle.ignored << JSON.parse(locator) }
When(/^I tap #{text}$/) { |locator| gesture { @device.tap_on(JSON.parse(locator)) } }
When(/^I type #{text} into #{text}$/) { |words, locator| @device.fill(JSON.parse(locator), JSON.parse(words)) }

When(/^I type the secret in #{text} into #{text}$/) do |variable, locator|
  @device.fill(JSON.parse(locator), TaitiMobile.secret(JSON.parse(variable)))
rescue Selenium::WebDriver::Error::WebDriverError => e
  raise TaitiMobile.conceal(e.message), cause: nil
end

When(/^I choose #{text} from #{text}$/) do |label, locator|
  [JSON.parse(locator), "text=#{JSON.parse(label)}"].each { |target| @device.tap_on(target) }
end

When(/^I swipe (left|right|up|down)(?: on #{text})?$/) do |direction, locator|
  area = locator ? @device.find(JSON.parse(locator)).rect : @device.driver.window_rect
  TaitiMobile::Finger.swipe(@device.driver, area, direction)
end

When(/^I open #{text}$/) { |address| @device.app.open(JSON.parse(address)) }
When(/^I do #{text}$/) { |action| pending("give #{action} a locator in the model") }
When(/^I wait (\d+) seconds$/) { |seconds| gesture { @device.wait(seconds.to_i) } }
When(/^I run the script #{text}$/) { |script| gesture { @device.driver.execute_script(JSON.parse(script)) } }
When(/^I rotate the device$/) { gesture { @device.rotate } }
When(/^I (kill|restart|pause|resume) the app$/) { |name| gesture { @device.app.public_send(name) } }
When(/^I press Menu$/) { gesture { @device.menu } }
When(/^I zoom (in|out)$/) { |direction| gesture { @device.pinch(direction == 'in') } }

# Without a Back, the app is not where the later steps expect it.
When(/^I press Back$/) do
  @device.back unless @skipping
rescue TaitiMobile::Impossible => e
  pending("#{e.message}; give the action that opens it `back: false`")
end

When(/^I scroll (down|up)$/) do |direction|
  gesture { TaitiMobile::Finger.drag(@device.driver, direction == 'down' ? [0.65, 0.35] : [0.35, 0.65]) }
end

When(/^I remember the screen$/) { @oracle.remember }
Then(/^the app shows #{text}$/) { |locator| @device.find(JSON.parse(locator)) }
Then(/^the screen is not blank$/) { @oracle.check_not_blank unless @skipping }
Then(/^a known failure is passed over$/) { @oracle.forget }

Then(/^the screen (equals|is part of|includes|overlaps) the one remembered$/) do |relation|
  @skipping ? @oracle.forget : @oracle.check(relation)
  @skipping = false
end
