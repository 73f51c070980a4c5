# Writes OUTPUT, which defines modules() from the SPIR-V files MODULES, and tuned_params() from the
# cards' files TUNINGS.

set(arrays "")
set(modules "")
foreach(path IN LISTS MODULES)
  get_filename_component(name ${path} NAME_WLE)
  string(MAKE_C_IDENTIFIER k_${name} array)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1," words "${bytes}")
  string(APPEND arrays "constexpr std::uint32_t ${array}[] = {${words}};\n")
  string(APPEND modules "    {\"${name}\", ${array}},\n")
endforeach()

# Sets `indices` to those of the array or object at the path ARGN.
function(indices_of json)
  string(JSON count LENGTH "${json}" ${ARGN})
  set(indices "")
  if(count GREATER 0)
    foreach(index RANGE 1 ${count})
      math(EXPR index "${index} - 1")
      list(APPEND indices ${index})
    endforeach()
  endif()
  set(indices ${indices} PARENT_SCOPE)
endfunction()

set(params "")
foreach(path IN LISTS TUNINGS)
  file(READ ${path} json)
  string(JSON card GET "${json}" card)
  indices_of("${json}" entries)
  foreach(place IN LISTS indices)
    string(JSON entry GET "${json}" entries ${place})
    string(JSON what GET "${entry}" what)
    if(NOT what MATCHES "^(reduce|scan|compact|histogram|sort)/")
      continue()
    endif()
    string(JSON least GET "${entry}" sizes n 0)
    string(JSON most GET "${entry}" sizes n 1)
    indices_of("${entry}" params)
    foreach(member IN LISTS indices)
      string(JSON name MEMBER "${entry}" params ${member})
      string(JSON value GET "${entry}" params ${name})
      if(value MATCHES "^[0-9]+$")
        string(APPEND params
               "    {R\"card(${card})card\", \"${what}\", ${least}U, ${most}U, \"${name}\", ${value}U},\n")
      endif()
    endforeach()
  endforeach()
endforeach()

file(WRITE ${OUTPUT} "#include \"primitives/schedule/shipped.hpp\"

namespace lanewise::primitives {
namespace {

${arrays}
constexpr Module kModules[] = {
${modules}};

// The first is there because an array cannot be empty.
constexpr TunedParam kTunedParams[] = {
    {},
${params}};

}  // namespace

std::span<const Module> modules() { return kModules; }
std::span<const TunedParam> tuned_params() { return std::span(kTunedParams).subspan(1); }

}  // namespace lanewise::primitives
")
