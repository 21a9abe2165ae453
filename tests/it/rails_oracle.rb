# frozen_string_literal: true

# Prints what real Rails makes of a folder of routes files, or of the words on standard input.

require "json"
require "action_controller"
require "action_dispatch"
require "active_support/all"

ActiveSupport::Deprecation.silenced = true

# Stands in for the parts of railties that routes files mention.
module Rails
  # What a mounted engine descends from.
  class Railtie
    def self.call(_env)
      [404, {}, []]
    end
  end

  def self.application
    @application ||= Struct.new(:routes).new(ActionDispatch::Routing::RouteSet.new)
  end
end

module Blog
  # An engine as `isolate_namespace Blog` sets it up.
  class Engine < Rails::Railtie
    def self.railtie_name
      "blog"
    end

    def self.routes
      @routes ||= ActionDispatch::Routing::RouteSet.new.tap { |set| set.default_scope = { module: "blog" } }
    end
  end
end

module Jobs
  # A Rack application.
  class Web
    def self.call(_env)
      [200, {}, []]
    end
  end
end

def destination(redirect)
  redirect.block.is_a?(String) ? redirect.block : redirect.try(:options)&.fetch(:path)
end

def target(route, parameters = route.defaults)
  app = route.app.app
  return "redirect(#{destination(app)})" if app.try(:redirect?)
  return "other" unless route.dispatcher?

  "#{parameters[:controller] || ':controller'}##{parameters[:action]}"
end

def lines(set, prefix = "")
  set.routes.flat_map do |route|
    path = "#{prefix}#{route.path.spec}".sub(%r{(?<=.)/\z}, "(.:format)")
    app = route.app.app
    line = "#{route.name || '-'} #{route.verb.presence || 'ANY'} #{path} #{target(route)}"
    [line, *(lines(app.routes, path) if app.respond_to?(:railtie_name))]
  end
end

# Paths made from each route's own, with and without its optional parts.
def requests(set)
  set.routes.select(&:dispatcher?).flat_map do |route|
    full = route.path.spec.to_s.delete_suffix("(.:format)")
    short = full.gsub(/(?<group>\((?:[^()]|\g<group>)*\))/, "")
    values = full.include?(":controller") ? %w[en] : %w[7 en 2020 a.b]
    [full.delete("()"), short].product(values, %w[GET POST PUT PATCH DELETE]).map do |path, value, verb|
      [verb, "/#{path.sub(':controller', 'tools').sub(':format', 'xml').gsub(/[:*]\w+/, value)}".squeeze("/")]
    end
  end.uniq
end

def recognize(set, verb, path)
  request = ActionDispatch::Request.new(Rack::MockRequest.env_for(path, method: verb))
  set.router.recognize(request) { |route, parameters| return target(route, parameters) }
  "none"
end

if ARGV.first == "routes"
  set = Rails.application.routes
  set.draw_paths << File.join(File.dirname(ARGV[1]), "routes")
  ARGV.drop(1).reverse_each { |path| load path }
  puts JSON.generate([lines(set), requests(set).map { |request| [*request, recognize(set, *request)] }])
else
  load ARGV[1] if ARGV[1]
  forms = %i[pluralize singularize camelize underscore classify]
  puts JSON.generate(JSON.parse($stdin.read).map { |word| forms.map { |form| word.public_send(form) } })
end
