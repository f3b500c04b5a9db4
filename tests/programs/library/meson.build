# The programs that link libtacho, built here so that they are sanitized and cross-compiled with it.
foreach name : ['exact', 'marked', 'migrate']
  executable(
    name,
    name + '.c',
    include_directories: includes,
    link_with: static_libtacho,
    dependencies: library_dependencies,
  )
endforeach
executable('marked-sim', 'marked.c', dependencies: [simulator, parts])
executable('exact-shared', 'exact.c', dependencies: [tacho_dep, library_dependencies])
