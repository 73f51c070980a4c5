# Writes OUTPUT, a source file that defines embedded_files() from the list FILES.

set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(APPEND entries "    {\"${path}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"common/plan/code.hpp\"

std::span<const lanewise::EmbeddedFile> lanewise::embedded_files() {
  using namespace std::string_view_literals;  // To count a long text would pass a limit of clang's.
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
