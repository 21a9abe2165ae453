# frozen_string_literal: true

# Prints pairs of old and new elements for `taiti locators evaluate`, from the same pages of two
# sites. `django-trial pairs` runs it.
#
# A pair is labelled by an id, a name or a link's target that just one element has on each side. That
# key is then taken from the old element, or it would give the answer away.

require 'capybara'
require 'json'
require 'selenium-webdriver'

SCRIPT = File.read(File.expand_path('../src/gui/locators/page.js', __dir__), encoding: 'UTF-8')
READ = "(function () { #{SCRIPT}\n return taiti({ action: 'read', typed: [] }, null, null); })()".freeze
PAGES = %w[login/ . shop/book/ shop/book/add/ auth/group/add/ auth/user/add/ password_change/].freeze
KEYS = %w[id name href].freeze
CONTROLS = %w[a button input select textarea].freeze

Capybara.register_driver :chromium do |app|
  flags = %w[--headless --disable-gpu --disable-dev-shm-usage --disable-background-networking --window-size=1280,900]
  flags << '--no-sandbox' if Process.uid.zero?
  options = Selenium::WebDriver::Chrome::Options.new(args: flags)
  Capybara::Selenium::Driver.new(app, browser: :chrome, capabilities: options)
end

def read_pages(session, site)
  PAGES.map do |page|
    session.visit("#{site}/#{page == 'login/' ? 'reset' : 'start/none'}/")
    session.visit("#{site}/admin/#{page}")
    JSON.parse(session.evaluate_script(READ))['elements'].reject { |element| element['hidden'] }
  end
end

def only_index(elements, key, value)
  indices = elements.each_index.select { |index| elements[index][key] == value }
  indices.first if value && indices.one?
end

def pair(old, olds, news)
  key = KEYS.find { |name| only_index(olds, name, old[name]) && only_index(news, name, old[name]) }
  { old: old.except(key), answer: only_index(news, key, old[key]) } if key
end

session = Capybara::Session.new(:chromium)
old_pages, new_pages = ARGV.map { |site| read_pages(session, site) }
seen = []
old_pages.zip(new_pages) do |olds, news|
  # The header is on every page, and counts once.
  controls = olds.select { |old| CONTROLS.include?(old['tag']) && !seen.include?(old.slice(*KEYS, 'text')) }
  seen.concat(controls.map { |old| old.slice(*KEYS, 'text') })
  cases = controls.filter_map { |old| pair(old, olds, news) }
  puts JSON.generate(site: 'Django admin', candidates: news, cases: cases)
end
