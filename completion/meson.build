# Each script is installed, and compiled in for `tacho completion`.
completion_source = custom_target(
  input: ['tacho.bash', 'tacho.fish', 'tacho.zsh'],
  output: 'completion_file.c',
  command: [embed, 'completion_file', meson.current_source_dir(), '@OUTPUT@', '@INPUT@'],
)

share = get_option('datadir')
install_data('tacho.bash', rename: 'tacho', install_dir: share / 'bash-completion/completions')
install_data('tacho.fish', install_dir: share / 'fish/vendor_completions.d')
install_data('tacho.zsh', rename: '_tacho', install_dir: share / 'zsh/site-functions')
