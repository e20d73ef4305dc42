import Foundation

// The parts of a path, as it was given. NSString's versions trap on some short paths, and URL's resolve "~" and "..".
extension String {
    /// The last component.
    package var fileName: String { utf8.split(at: "/").last?.text ?? "" }

    /// What comes before the last component, with its slash; empty if nothing does.
    package var folderPrefix: String { utf8.reversed().drop { $0 == "/" }.drop { $0 != "/" }.reversed().text }

    package var fileStem: String {
        let name = Bytes(fileName.utf8)
        return name[..<(name.lastIndex(of: UInt8(ascii: ".")) ?? name.count)].text
    }

    /// In lower case.
    package var fileExtension: String { fileName.utf8.dropFirst(fileStem.utf8.count + 1).text.lowercased() }

    /// The absolute path with every link followed; nil if it leads nowhere.
    package var realPath: String? {
        guard let real = realpath(self, nil) else { return nil }
        defer { free(real) }
        return String(cString: real)
    }
}
