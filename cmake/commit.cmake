# Run at each build: writes the commit of SOURCE into HEADER. Edits that are not committed add a hash
# of their own, so that results from before and after an edit are never taken for the same build's.

cmake_minimum_required(VERSION 3.21)

set(commit "v${VERSION}")
find_program(git git)
if(git AND EXISTS ${SOURCE}/.git)
  set(git ${git} --no-optional-locks -C ${SOURCE} -c core.quotePath=false)
  set(built CMakeLists.txt cmake device include src)
  execute_process(COMMAND ${git} rev-parse --short=12 HEAD
                  OUTPUT_VARIABLE head OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(head)
  set(commit ${head})
  execute_process(COMMAND ${git} diff --no-ext-diff HEAD -- ${built} OUTPUT_VARIABLE edits)
  execute_process(COMMAND ${git} ls-files --others --exclude-standard -- ${built} OUTPUT_VARIABLE added)
  string(REGEX MATCHALL "[^\n]+" added "${added}")
  list(FILTER added INCLUDE REGEX "\\.[ch]$")
  foreach(name IN LISTS added)
    if(EXISTS ${SOURCE}/${name}) # an editor's lock is a link to nowhere
      file(SHA1 ${SOURCE}/${name} hash)
      string(APPEND edits "${name} ${hash}\n")
    endif()
  endforeach()
  if(NOT edits STREQUAL "")
    string(SHA1 hash "${edits}")
    string(SUBSTRING ${hash} 0 8 hash)
    string(APPEND commit "-dirty-${hash}")
  endif()
endif()
file(CONFIGURE OUTPUT ${HEADER} @ONLY CONTENT "#define COMMIT \"@commit@\"\n")
