// What the bindings share. Only they know Python; src/mtgauge/_core.pyi documents their exports.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "batch.hpp"

namespace mtgauge::bindings {

namespace nb = nanobind;

void add_text(nb::module_& module);
void add_metrics(nb::module_& module);
void add_search(nb::module_& module);

inline nb::object or_throw(PyObject* result) {
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

// Views the UTF-8 of Python's strings, and keeps them alive while the GIL is released.
class Texts {
  public:
    std::string_view view(nb::handle text) {
        Py_ssize_t size;
        if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
            return {bytes, static_cast<size_t>(size)};
        }
        // Either a lone surrogate, which is a character like any other to us, or not a string.
        PyErr_Clear();
        owners_.push_back(
            or_throw(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass")));
        const auto bytes = nb::borrow<nb::bytes>(owners_.back());
        return {bytes.c_str(), bytes.size()};
    }

    Column column(nb::handle sequence) {
        const nb::tuple texts(sequence);
        owners_.push_back(texts);
        if (owners_.size() == 1) segments_ = texts.size();
        if (texts.size() != segments_) throw nb::value_error("the columns differ in length");
        Column column;
        column.reserve(segments_);
        for (const nb::handle text : texts) {
            text.is_none() ? column.emplace_back() : column.emplace_back(view(text));
        }
        return column;
    }

  private:
    std::vector<nb::object> owners_;
    size_t segments_ = 0;
};

// Runs `work(interrupt)` while other Python threads go on.
template <typename Work>
auto without_gil(Work work) {
    Interrupt interrupt([] {
        const nb::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    const nb::gil_scoped_release no_gil;
    return work(interrupt);
}

// Plain structs from a sequence of tuples of their fields.
template <typename Struct, typename... Fields>
std::vector<Struct> structs(nb::handle tuples) {
    std::vector<Struct> result;
    for (const nb::handle fields : tuples) {
        result.push_back(std::apply([](Fields... values) { return Struct{values...}; },
                                    nb::cast<std::tuple<Fields...>>(fields)));
    }
    return result;
}

// An array that takes over the values.
template <typename T>
auto array_of(std::vector<T>&& values) {
    auto* owned = new std::vector<T>(std::move(values));
    const nb::capsule owner(owned,
                            [](void* data) noexcept { delete static_cast<std::vector<T>*>(data); });
    return nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner).cast();
}

}  // namespace mtgauge::bindings
