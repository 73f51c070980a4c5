# Writes OUTPUT, a source file that defines embedded_files() from the list FILES.

set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(APPEND entries "    {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"common/plan/code.hpp\"

std::span<const lanewise::EmbeddedFile> lanewise::embedded_files() {
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
