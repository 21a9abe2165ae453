# The paper's eight features. A model's own `features` are written in the same way.
- name: back
  actions: [back]
  destination: previous
  oracle: equal

- name: rotate
  actions: [rotate, rotate]
  oracle: equal

- name: kill
  actions: [kill, restart]
  oracle: equal

- name: pause
  actions: [pause, resume]
  oracle: equal

- name: menu
  actions: [menu, menu]
  oracle: equal

- name: zoom-in
  actions: [zoom-in]
  oracle: subset
  undo: [zoom-out]

# Most screens open fully zoomed out, where zooming out would test nothing.
- name: zoom-out
  setup: [zoom-in]
  actions: [zoom-out]
  oracle: superset

- name: scroll
  actions: [scroll-down]
  oracle: overlap
  undo: [scroll-up]
