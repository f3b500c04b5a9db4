install_data(
  'grafana-dashboard.json',
  'prometheus-rules.yml',
  'tacho-serve.service',
  install_dir: get_option('datadir') / 'tacho',
)
