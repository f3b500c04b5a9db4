# The manual, laid out as in the source so that its links hold.
manual = get_option('datadir') / 'doc/tacho'
install_data('../README.md', install_dir: manual)
install_data('../models/README.md', install_dir: manual / 'models')
foreach folder : ['docs', 'examples']
  install_subdir(
    meson.project_source_root() / folder,
    exclude_files: 'meson.build',
    install_dir: manual,
  )
endforeach
