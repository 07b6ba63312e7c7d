/* A rabbit ventricular myocyte: the excitation-contraction model of Shannon et al. (2004), joined
 * to the calmodulin, CaMKII and calcineurin network of Saucerman and Bers (2008).
 *
 * Time is in ms, voltage in mV, current in A/F (outward positive), volume in litres, and
 * concentration in mM, but in uM in calmodulin.h. The temperature is 310 K.
 *
 * This folder is the only statement of the equations. It is C, compiled for the host and the
 * device in each precision, so it has no include guards. The includer supplies myocyte.h and:
 *   real       a quantity that differs between cells, with exp(), log() and pow() for it
 *   constant   a quantity known when compiling
 *   EQUATION   how to declare a function
 */

#include "state.h"

#include "constants.h"

#include "calcium.h"
#include "calmodulin.h"
#include "channels.h"

/* What a current of 1 A/F adds to a monovalent ion's concentration in a space, in mM/ms. */
#define INFLUX(volume) (-CAPACITANCE / (FARADAY * (volume)))

EQUATION void sodium_balance(const Cell *y, const Currents *I, Cell *rate)
{
    const constant dyad_to_sub = 3 / 1.6382e14, sub_to_cytosol = 3 / 1.8308e12; /* litres/ms */
    const real gap_ds = y->Na[DYAD] - y->Na[SUB], gap_si = y->Na[SUB] - y->Na[CYTOSOL];

    rate->NaB[DYAD] = binding(1e-4, y->Na[DYAD], 7.561 - y->NaB[DYAD], 1e-3, y->NaB[DYAD]);
    rate->NaB[SUB] = binding(1e-4, y->Na[SUB], 1.65 - y->NaB[SUB], 1e-3, y->NaB[SUB]);

    rate->Na[DYAD] =
        INFLUX(VOL_DYAD) * I->Na[DYAD] - dyad_to_sub / VOL_DYAD * gap_ds - rate->NaB[DYAD];
    rate->Na[SUB] = INFLUX(VOL_SUB) * I->Na[SUB] + dyad_to_sub / VOL_SUB * gap_ds -
                    sub_to_cytosol / VOL_SUB * gap_si - rate->NaB[SUB];
    rate->Na[CYTOSOL] = sub_to_cytosol / VOL_CYTOSOL * gap_si;
}

/* `released` is the calcium that calmodulin gives back to each space, in mM/ms. */
EQUATION void calcium_balance(const Cell *y, const Currents *I, const real released[3], Cell *rate)
{
    const constant dyad_to_sub = 1 / 1.2134e12, sub_to_cytosol = 1 / 2.6851e11; /* litres/ms */
    const real gap_ds = y->Ca[DYAD] - y->Ca[SUB], gap_si = y->Ca[SUB] - y->Ca[CYTOSOL];
    const Reticulum J = sarcoplasmic_reticulum(y, rate);

    calcium_buffers(y, rate);
    rate->Ca[DYAD] = INFLUX(2 * VOL_DYAD) * I->Ca[DYAD] - dyad_to_sub / VOL_DYAD * gap_ds +
                     VOL_SR / VOL_DYAD * J.release + VOL_CYTOSOL / VOL_DYAD * J.leak -
                     rate->Lo[DYAD] - rate->Hi[DYAD] + released[DYAD];
    rate->Ca[SUB] = INFLUX(2 * VOL_SUB) * I->Ca[SUB] + dyad_to_sub / VOL_SUB * gap_ds -
                    sub_to_cytosol / VOL_SUB * gap_si - rate->Lo[SUB] - rate->Hi[SUB] +
                    released[SUB];
    /* The magnesium terms are the published model's, whose steady state depends on them. */
    rate->Ca[CYTOSOL] = sub_to_cytosol / VOL_CYTOSOL * gap_si - J.uptake + released[CYTOSOL] -
                        (rate->TnL + rate->TnCa + rate->TnMg + rate->MyCa + rate->MyMg + rate->SRB);
    rate->CaSR = VOL_CYTOSOL / VOL_SR * (J.uptake - J.leak) - J.release - rate->Csq;

    const constant entry_um = 1000 * INFLUX(2 * VOL_CYTOSOL);
    rate->QL = entry_um * I->L_type_Ca;
    rate->Qp = entry_um * I->Ca_pump;
    rate->Qx = -2 * entry_um * I->exchanger;
    rate->Qb = entry_um * I->Ca_background;
}

/* The right-hand side: the rate of change of each state, per ms. `g` scales the conductances. */
EQUATION void cell_rates(const Cell *y, const real g[CONDUCTANCES], real stimulus, Cell *rate)
{
    const Currents I = membrane_currents(y, g, rate);
    real released[3];

    rate->V = stimulus - (I.Na[DYAD] + I.Na[SUB] + I.Ca[DYAD] + I.Ca[SUB] + I.K + I.Cl);
    sodium_balance(y, &I, rate);
    calmodulin_signalling(y, rate, released);
    calcium_balance(y, &I, released, rate);
    rate->Ki = rate->idle1 = rate->idle2 = rate->idle3 = 0;
}
