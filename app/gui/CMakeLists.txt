find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
find_package(QCustomPlotQt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)
find_package(GIF 5.1 REQUIRED)
set(CMAKE_AUTOMOC ON)

# The result tabs: everything that draws a run.
file(GLOB_RECURSE view_sources CONFIGURE_DEPENDS views/*.[ch]pp)
add_library(gridlens_views STATIC ${view_sources})
target_link_libraries(gridlens_views PUBLIC gridlens_core Qt6::Widgets Qt6::PrintSupport Qt6::Svg
                                            QCustomPlotQt6::QCustomPlotQt6 PRIVATE GIF::GIF)
target_precompile_headers(
  gridlens_views PRIVATE <QAbstractItemView> <QBoxLayout> <QComboBox> <QKeyEvent> <QLabel> <QPainter> <QSpinBox> <QTimer>
  <QToolButton> <condition_variable> <thread> ${GRIDLENS_COMMON_HEADERS})
gridlens_unity(gridlens_views)

add_library(gridlens_plot STATIC plot/plot_command.cpp plot/plot_steps.cpp)
target_link_libraries(gridlens_plot PUBLIC gridlens_views gridlens_options)
target_compile_options(gridlens_plot PRIVATE -O0)

file(GLOB_RECURSE window_sources CONFIGURE_DEPENDS document/*.[ch]pp editor/*.[ch]pp controls/*.[ch]pp panels/*.[ch]pp
     window/*.[ch]pp)
add_library(gridlens_window STATIC ${window_sources})
target_link_libraries(gridlens_window PUBLIC gridlens_views ${QSCINTILLA_LIBRARY})
# This code wires widgets together: its time goes into parsing Qt's headers, and it gains nothing from optimising.
target_compile_options(gridlens_window PRIVATE -O0)
target_precompile_headers(
  gridlens_window PRIVATE <QAbstractItemView> <QApplication> <QBoxLayout> <QKeyEvent> <QLabel> <QLineEdit> <QPainter>
  <QPushButton> <QTimer> <QToolButton> <condition_variable> <thread> ${GRIDLENS_COMMON_HEADERS})
gridlens_unity(gridlens_window)

# QCustomPlot and QScintilla are under the GPL, so this program links nothing of NVIDIA's: the worker does.
add_executable(gridlens-gui main.cpp)
target_link_libraries(gridlens-gui PRIVATE gridlens_window gridlens_plot)
add_dependencies(gridlens-gui gridlens-worker)
