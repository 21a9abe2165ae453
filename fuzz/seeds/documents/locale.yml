en:
  :a: &a
    b: %{count} notices
  c:
    <<: *a
    d: ["x\q", y]
