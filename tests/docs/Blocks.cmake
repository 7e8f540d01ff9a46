# Writes each code block of the README and the manual to WEFT_DOCS_BLOCKS, as PAGE_N.LANGUAGE: the
# second C++ block of solvers.md is solvers_2.cpp, and the first shell block of contributing/testing.md
# is contributing-testing_1.sh. A block with no language shows output. weft_docs_blocks lists them.

set(WEFT_DOCS_BLOCKS ${CMAKE_CURRENT_BINARY_DIR}/docs/blocks)
set(weft_docs_blocks)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(PREPEND pages ${PROJECT_SOURCE_DIR}/README.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  file(RELATIVE_PATH page_name ${PROJECT_SOURCE_DIR} ${page})
  string(REGEX REPLACE "^docs/|[.]md$" "" page_name ${page_name})
  string(REPLACE / - page_name ${page_name})
  file(READ ${page} rest)
  while(rest MATCHES "\n```([a-z]+)\n(.*)")
    set(rest "${CMAKE_MATCH_2}")
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} block)
    set(counter blocks_in_${page_name}_${CMAKE_MATCH_1})
    math(EXPR ${counter} "${${counter}} + 1")
    set(block_name ${page_name}_${${counter}}.${CMAKE_MATCH_1})
    file(CONFIGURE OUTPUT ${WEFT_DOCS_BLOCKS}/${block_name} CONTENT "@block@" @ONLY)
    list(APPEND weft_docs_blocks ${block_name})
  endwhile()
endforeach()
