app: web
features: [features]
main_branch: main
ignore: [vendor/, "*.{js,css}"]
ignore_conflicts: db/schema.rb
