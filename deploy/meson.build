install_data(
  'grafana-dashboard.json',
  'prometheus-rules.yml',
  install_dir: get_option('datadir') / 'tacho',
)

# systemd looks for a bare name under /usr and /usr/local only.
installed_tacho = get_option('prefix') / get_option('bindir') / 'tacho'
configure_file(
  input: 'tacho-serve.service',
  output: 'tacho-serve.service',
  command: ['sed', 's|^ExecStart=tacho|ExecStart="@0@"|'.format(installed_tacho), '@INPUT@'],
  capture: true,
  install_dir: 'lib/systemd/system',
)
