import Foundation
import SeedbedBase
import SeedbedJSON

/// Turns a property list into JSON. Foundation does not keep the order of a dictionary's keys, so they are sorted, as
/// Xcode writes them.
struct PropertyList {
    /// For the file, which is read whole, and for its JSON, in which a value that a binary file shares is repeated.
    private static let sizeLimit = 128 << 20

    private let path: String
    private var text: Bytes = []
    private var steps: [JSON] = []

    static func asJSON(_ file: SeedFile) throws -> SeedFile {
        var list = PropertyList(path: file.path)
        guard file.size <= sizeLimit else { throw list.tooLarge }
        let content: Bytes = try file.content()
        // Foundation would repeat the shared objects first, however much memory that takes.
        let isSafe: Bool =
            BinaryPropertyList(content)?.expands(within: min(sizeLimit, 1 << 20 + content.count * 100))
            ?? !content.starts(with: "bplist".utf8)
        guard isSafe else {
            throw list.problem("this property list is damaged, or repeats its parts too often. Save it as XML.")
        }
        guard let root = PropertyListValue(parsing: content) else {
            throw list.problem("this is not a property list, or it is damaged. On a Mac, plutil -lint finds the place.")
        }
        try list.append(root)
        return SeedFile(path: file.path, content: list.text)
    }

    private var tooLarge: SeedProblems { problem("a property list may hold 128 MiB. Split it, or convert it to JSON.") }

    private var damagedString: SeedProblems { problem("this has text with half of a character in it. Type it again.") }

    private func problem(_ reason: String) -> SeedProblems {
        SeedProblems([steps.isEmpty ? "\(path): \(reason)" : "\(path): \(JSONPath(Array(steps.prefix(8)))): \(reason)"])
    }

    private mutating func append(_ value: PropertyListValue) throws {
        guard text.count <= Self.sizeLimit else { throw tooLarge }
        guard steps.count <= JSONReader.depthLimit else {
            throw problem("this is nested more than \(JSONReader.depthLimit) deep. Flatten it.")
        }
        switch value.content {
        case .string(let string): text += JSON(utf8: string[...]).bytes
        case .boolean(let boolean): text += JSON(boolean).bytes
        case .number(let number): text += try literal(number).utf8
        case .date(let date): text += try timestamp(date).bytes
        case .data(let data): text += JSON(data.base64EncodedString()).bytes
        case .array(let elements):
            text.append(ascii: "[")
            for (index, element) in elements.enumerated() {
                if index > 0 { text.append(ascii: ",") }
                try append(element, at: JSON(index))
            }
            text.append(ascii: "]")
        case .dictionary(let members): try append(members: members.map { (try name(of: $0.key), $0.value) })
        case .damagedString: throw damagedString
        case .other: throw problem("this kind of value has no place in JSON. Remove it.")
        }
    }

    private mutating func append(members: [(name: Bytes, value: PropertyListValue)]) throws {
        if steps.isEmpty, members.contains(where: { $0.name.elementsEqual("$archiver".utf8) }) {
            throw problem("this is an NSKeyedArchiver archive, which only its app can read. Have that write JSON.")
        }
        text.append(ascii: "{")
        for (index, member) in members.sorted(by: { $0.name[...].compare($1.name[...]) < 0 }).enumerated() {
            let key = JSON(utf8: member.name[...])
            if index > 0 { text.append(ascii: ",") }
            text += key.bytes
            text.append(ascii: ":")
            try append(member.value, at: key)
        }
        text.append(ascii: "}")
    }

    private func name(of key: PropertyListValue) throws -> Bytes {
        switch key.content {
        case .string(let name): return name
        case .damagedString: throw damagedString
        default: throw problem("this has a key that is not a string. Change it.")
        }
    }

    private mutating func append(_ value: PropertyListValue, at step: JSON) throws {
        steps.append(step)
        try append(value)
        steps.removeLast()
    }

    /// In whole seconds, which is all that the XML form has.
    private func timestamp(_ date: Date) throws -> JSON {
        guard let seconds = Int(exactly: date.timeIntervalSince1970.rounded(.down)), Timestamp.range.contains(seconds)
        else { throw problem("this date is not in the years 0 to 9999. Change it.") }
        return JSON(Timestamp(seconds: seconds).text)
    }

    private func literal(_ number: NSNumber) throws -> String {
        switch String(cString: number.objCType) {
        case "f" where number.floatValue.isFinite: return String(number.floatValue)
        case "d" where number.doubleValue.isFinite: return String(number.doubleValue)
        case "f", "d": throw problem("JSON has no NaN or infinity. Write a string, or remove it.")
        default: return number.stringValue
        }
    }
}
