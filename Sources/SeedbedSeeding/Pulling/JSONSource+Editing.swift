import SeedbedBase
import SeedbedJSON
import SeedbedSchema

extension JSONSource {
    var isKeyedByID: Bool {
        guard list.layout == .values else { return list.layout == .keyed }
        return (try? file.read(from: list.position) { try $0.peek() }) == "{"
    }

    func content(after edit: ListEdit) throws -> Bytes {
        guard file.format != .propertyList else { throw CannotPull("\(file.path) is a property list") }
        var editor = TextEditor(try file.content())
        let text: SourceText = editor.text
        let range: Range<Int> = list.position.offset..<text.wholeRange.upperBound
        guard let container = list.layout == .lines ? try text.sequence() : try text.container(in: range) else {
            return try editor.finish()
        }
        if container.items.isEmpty, list.path.isEmpty, file.isNamedAsLines {
            return edit.added.flatMap { $0.bytes + "\n".utf8 }
        }
        switch list.layout {
        case .array, .lines, .keyed: try editRecords(edit, in: container, with: &editor)
        case .values: try editValues(edit, in: container, with: &editor)
        case .record where edit.added.isEmpty && edit.removed.isEmpty:
            for change in edit.changed.values { try editor.apply(change, to: container, within: nil) }
        case .record: throw CannotPull("\(file.path) has room for just its one record")
        case .columns, .table, .collections: throw CannotPull("\(file.path) has the layout \(list.layout)")
        }
        let edited: Bytes = try editor.finish()
        // A file of records in a row cannot be empty, and holds [] until it has some again.
        return try SourceText(edited).isBlank ? edited + "[]\n".utf8 : edited
    }

    func replacing(content: Bytes) throws -> any FileSource {
        let finder = try ListFinder(SeedFile(path: file.path, content: content), summaries: FileSummaries())
        var wanted = Reading(file: "", path: list.path, layout: list.layout, model: list.model)
        // An empty file of lines is an array.
        if list.path.isEmpty, [.array, .lines].contains(list.layout) {
            wanted.layout = finder.top.options[0].layout == .array ? .array : .lines
        }
        guard let found = try finder.list(for: wanted) else {
            let remedy: String = list.model.map { " " + Self.remedy(forModel: $0) } ?? ""
            throw SeedProblems(["\(file.path): its records would no longer be found.\(remedy)"])
        }
        var source: JSONSource = finder.source(of: found, idKey: idKey)
        source.isOneOfMany = isOneOfMany
        return source
    }

    static func remedy(forModel model: String) -> String {
        #"Each record must have \#(JSON(model)) as its "model", and "fields"."#
    }

    /// Which of a container's items are this list's records.
    private func recordIndexes(in container: SourceText.Container, of text: SourceText) throws -> [Int] {
        try container.items.indices.filter { index in
            let item: SourceText.Item = container.items[index]
            if let model = list.model { return try text.value(at: item.valueRange)["model"]?.string == model }
            if list.layout == .keyed { return text.kind(of: item) == .object }
            return container.kind == .object ? item.key != "$schema" : text.kind(of: item) != .null
        }
    }

    private func editRecords(_ edit: ListEdit, in container: SourceText.Container, with editor: inout TextEditor) throws
    {
        let text: SourceText = editor.text
        let indexes: [Int] = try recordIndexes(in: container, of: text)
        let isKeyed: Bool = list.layout == .keyed
        let repeatsIDs: Bool =
            try isKeyed && indexes.last.map { try text.value(at: container.items[$0].valueRange)[idKey] != nil } == true
        let added: [TextEditor.NewItem] = edit.added.map { record in
            if let model = list.model, record["model"] == nil { return (nil, record.prepending("model", JSON(model))) }
            guard isKeyed, let id = record[idKey] else { return (nil, record) }
            // A key can only give an id that is a string.
            return (JSON(utf8: id.utf8), repeatsIDs || id.kind != .string ? record : record.setting(idKey, to: nil))
        }
        try editor.apply(edit, to: container, within: nil, itemIndex: { indexes[$0] }, adding: added)
    }

    private func editValues(_ edit: ListEdit, in container: SourceText.Container, with editor: inout TextEditor) throws
    {
        let indexes: [Int] = try recordIndexes(in: container, of: editor.text)
        let noRoom = CannotPull(#"\#(file.path) has room only for each record's "value""#)
        for (position, change) in edit.changed {
            guard change.children.isEmpty, change.fields.count == 1, change.fields[0].key == Self.valueKey,
                let value = change.fields[0].value
            else { throw noRoom }
            try editor.rewrite(container.items[indexes[position]], of: container, to: value)
        }
        let added: [TextEditor.NewItem] = try edit.added.map { record in
            let key: JSON? = container.kind == .object ? record[idKey].map { JSON(utf8: $0.utf8) } : nil
            guard let value = record[Self.valueKey], Array(record.members).count == (key == nil ? 1 : 2) else {
                throw noRoom
            }
            return (key, value)
        }
        try editor.change(container, within: nil, removing: Set(edit.removed.map { indexes[$0] }), appending: added)
    }
}

extension TextEditor {
    /// `itemIndex` gives the place among the list's items for a record's number.
    fileprivate mutating func apply(
        _ edit: ListEdit, to list: Container, within outer: Container?, itemIndex: (Int) -> Int, adding added: [NewItem]
    ) throws {
        for (position, change) in edit.changed {
            guard let record = try text.container(in: list.items[itemIndex(position)].valueRange) else { continue }
            try apply(change, to: record, within: list)
        }
        try change(list, within: outer, removing: Set(edit.removed.map(itemIndex)), appending: added)
    }

    mutating func apply(_ change: RecordEdit, to record: Container, within list: Container?) throws {
        var members: [(key: JSON, value: JSON?)] = change.fields
        for (key, edit) in change.children {
            let item: SourceText.Item? = record.items.first { $0.key == key }
            guard let children = try item.flatMap({ try text.container(in: $0.valueRange) }) else {
                members.append((key, JSON(elements: edit.added)))
                continue
            }
            try apply(edit, to: children, within: record, itemIndex: { $0 }, adding: edit.added.map { (nil, $0) })
        }
        try set(members, in: record, within: list)
    }
}
